// Writes src/api.ts from the service's OpenAPI document: npm run generate -- URL_OF_A_RUNNING_SERVICE

import { writeFile } from "node:fs/promises";
import openapiTS, { astToString } from "openapi-typescript";

const [service = "http://127.0.0.1:8000"] = process.argv.slice(2);
const document = await (await fetch(`${service}/openapi.json`)).json();
const { schemas } = document.components;

const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
const json = (message) => message?.content?.["application/json"]?.schema;
const resolved = (schema) => schemas[schema.$ref.split("/").pop()];

function parameters(operation, place) {
  const found = (operation.parameters ?? []).filter((parameter) => parameter.in === place);
  // A default would make openapi-typescript take the parameter for required.
  const properties = found.map(({ name, schema }) => [name, { ...schema, default: undefined }]);
  const required = found.filter((parameter) => parameter.required).map(({ name }) => name);
  return object(Object.fromEntries(properties), required);
}

const types = {};
const routes = [];
for (const [path, methods] of Object.entries(document.paths)) {
  for (const [method, operation] of Object.entries(methods)) {
    const [status, success] = Object.entries(operation.responses).find(([status]) => status.startsWith("2"));
    const [query, body, reply] = [parameters(operation, "query"), json(operation.requestBody), json(success)];
    types[operation.operationId] = object({
      path: parameters(operation, "path"),
      query,
      body: body ?? false,
      reply: reply ?? { type: "string" },
    });
    const route = {
      method: method.toUpperCase(),
      path,
      query: Object.keys(query.properties),
      status: Number(status),
      fields: reply ? (resolved(reply).required ?? []) : null,
    };
    routes.push(`  ${operation.operationId}: ${JSON.stringify(route)},`);
  }
}

// Only schemas are handed over: the types of whole paths, with every error, would be three times as long.
const components = { schemas: { ...schemas, Operations: object(types) } };
const source = `// Written by generate.js. Don't edit it.

${astToString(await openapiTS({ openapi: document.openapi, info: document.info, components }))}
/** For each operation: its query's parameters, and the status and required fields of its reply (null if not JSON). */
export const ROUTES = {
${routes.join("\n")}
};
`;
await writeFile(new URL("src/api.ts", import.meta.url), source);
