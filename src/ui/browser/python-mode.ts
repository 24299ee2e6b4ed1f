// Python's colours and indentation, which are downloaded with the first Python file.
import { pythonLanguage } from '@codemirror/lang-python';
import { indentUnit } from '@codemirror/language';

export const pythonMode = [pythonLanguage, indentUnit.of('    ')];
