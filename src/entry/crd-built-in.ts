export { fieldOf, type TypeAt } from '../crd/built-in.js';
