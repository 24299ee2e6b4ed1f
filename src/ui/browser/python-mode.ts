// Python's colours and indentation, which are downloaded with the first Python file.
import { python } from '@codemirror/lang-python';
import { indentUnit } from '@codemirror/language';

export const pythonMode = [python(), indentUnit.of('    ')];
