// Reads the register out as JSON. Schemas are converted here, and only when a list asks for them.
import type { McpServer, Registration } from './mcp-server';
import { type JsonSchema, toJsonSchema } from './schemas';

const enabled = (table: Map<string, Registration>) => [...table].filter(([, entry]) => entry.enabled);

export const LISTINGS: Record<string, (mcp: McpServer, context: unknown) => object | Promise<object>> = {
  'tools/list': (mcp) => ({
    tools: enabled(mcp.tools).map(([name, tool]) => {
      const { title, description, annotations, icons, _meta } = tool.metadata;
      const outputSchema = tool.outputSchema && toJsonSchema(mcp.server.program, tool.outputSchema, 'output');
      return {
        name,
        title,
        description,
        inputSchema: inputSchemaOf(mcp, tool),
        annotations,
        icons,
        _meta,
        outputSchema,
      };
    }),
  }),

  'prompts/list': (mcp) => ({
    prompts: enabled(mcp.prompts).map(([name, prompt]) => {
      const { title, description, icons, _meta } = prompt.metadata;
      return { name, title, description, arguments: argumentsOf(mcp, prompt), icons, _meta };
    }),
  }),

  'resources/templates/list': (mcp) => ({
    resourceTemplates: [...mcp.templates].map(([name, { template, metadata }]) => ({
      name,
      uriTemplate: String(template?.uriTemplate),
      ...metadata,
    })),
  }),

  'resources/list': async (mcp, context) => {
    const resources: object[] = enabled(mcp.resources).map(([uri, { name, metadata }]) => ({ uri, name, ...metadata }));
    for (const { template, metadata } of mcp.templates.values()) {
      const listed = await template?.listCallback?.(context as never);
      for (const resource of listed?.resources ?? []) resources.push({ ...metadata, ...resource });
    }
    return { resources };
  },
};

export function inputSchemaOf(mcp: McpServer, { inputSchema }: Registration): JsonSchema {
  return (inputSchema && toJsonSchema(mcp.server.program, inputSchema, 'input')) ?? { type: 'object', properties: {} };
}

function argumentsOf(mcp: McpServer, prompt: Registration) {
  if (!prompt.inputSchema) return undefined;
  if (mcp.server.generation === 'v1') {
    return Object.entries(prompt.inputSchema.shape ?? {}).map(([name, field]) => ({
      name,
      description: field.description,
      required: field._zod ? field._zod.def.type !== 'optional' : !field.isOptional?.(),
    }));
  }
  const { properties = {}, required = [] } = inputSchemaOf(mcp, prompt) as {
    properties?: Record<string, JsonSchema>;
    required?: string[];
  };
  return Object.entries(properties).map(([name, { description }]) => ({
    name,
    description,
    required: required.includes(name),
  }));
}
