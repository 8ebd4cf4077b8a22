/** Gives Node the WebGPU names that libraries made for browsers expect. Those that exist are kept. */
export async function installWebGpuGlobals(): Promise<void> {
  const { globals } = await import('webgpu');
  const scope = globalThis as unknown as { navigator?: { gpu?: object } } & Record<string, unknown>;
  for (const [name, value] of Object.entries(globals)) scope[name] ??= value;
  scope.navigator ??= {};
  // The libraries test that it is there. They are given a device, and never ask it for one.
  scope.navigator.gpu ??= { requestAdapter: async () => null };
}
