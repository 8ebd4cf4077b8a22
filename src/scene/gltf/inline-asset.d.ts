declare module '*?url&inline' {
  const dataUri: string;
  export default dataUri;
}
