import type { Command } from 'commander';
import { printResult, say } from './messages.ts';
import { integerFrom } from './parse.ts';

export function addViewCommand(program: Command): void {
  program
    .command('view')
    .description('serve the viewer on loopback and print its address')
    .argument('[scene]', 'a .glb or .gltf file, or the name of a built-in scene')
    .option('--port <n>', 'the port, or 0 for any (default: 4173, or any if that is taken)', integerFrom(0, 65_535))
    .action(async (scene: string | undefined, { port }: { port?: number }) => {
      const { serveViewer } = await import('../node/viewer-server.ts');
      printResult((await serveViewer({ scene, port })).url);
      say('Open that address in a browser with WebGPU. Press Ctrl+C to stop.');
    });
}
