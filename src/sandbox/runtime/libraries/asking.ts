export { acceptedContent, inputRequired, inputResponse } from '@modelcontextprotocol/server';
