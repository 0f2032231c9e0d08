export type { SetLock as Hold } from './lock.js'; // TEMPORARY
