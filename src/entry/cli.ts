#!/usr/bin/env node
import { main } from '../cli/launcher/main.js';

void main(process.argv.slice(2));
