// Calls to hunch-ui. A failure is thrown as an Error with its message and HTTP status.

export async function call(method, path, body) {
  let response, json;
  try {
    response = await fetch(`/api/${path}`, { method, body });
    json = await response.json();
  } catch {
    throw new Error("hunch-ui does not answer. Is it still running?");
  }
  if (!response.ok) {
    throw Object.assign(new Error(json.error), { status: response.status });
  }
  return json;
}

export const model = await call("GET", "model");

export const questions = new Map(model.questions.map((question) => [question.id, question]));
