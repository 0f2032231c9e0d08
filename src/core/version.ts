/** The package's version. A test holds it equal to the one in package.json. */
export const VERSION: string = '0.1.0';
