// The package's main file does not load in Node, and its bundle has no types of its own.
declare module 'oidn-web/dist/oidn.js' {
  export * from 'oidn-web';
}
