// How the editor's file is checked. The bundler gathers the declarations under the same options.
import ts from '@typescript/typescript6';

export const LIB_FOLDER = '/lib';
/** A file for SDK v1 is checked in this folder, where `zod` is version 3. */
export const V1_FOLDER = '/v1';

export const OPTIONS: ts.CompilerOptions = {
  strict: true,
  allowJs: true,
  noEmit: true,
  skipLibCheck: true,
  target: ts.ScriptTarget.ES2025,
  module: ts.ModuleKind.Preserve,
  moduleDetection: ts.ModuleDetectionKind.Force,
  lib: ['lib.es2025.d.ts'],
  types: ['node'],
};
