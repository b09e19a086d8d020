// Requests to the server. A photo is {name, file} if it was dropped, or {name} in the folder.

const LABELS = {
  "--ban": "“Words to avoid”",
  "--include": "“Words to use”",
  "--length": "“Length”",
  "--template": "the pattern or locked words",
  "--pos": "“Parts of speech”",
  "--sentiment": "“Mood”",
  "--emotion": "“Mood”",
  "--neutral": "“Say person”",
  "--method": "the method",
  "--effort": "“Faster”",
};

/** The command's message, with the page's names for its flags. */
export function reworded(message) {
  const text = message.replace(/--[a-z]+/g, (flag) => LABELS[flag] ?? flag);
  return text[0].toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}

async function send(method, path, query, body, signal) {
  const search = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) search.append(name, value);
  }
  let response;
  try {
    response = await fetch(`/api/${path}?${search}`, { method, body, signal });
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new Error("Cutline does not answer. Is it still running?");
  }
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(reworded(answer.error));
}

export const call = async (method, path, query = {}, content = undefined) =>
  (await send(method, path, query, JSON.stringify(content))).json();

export async function ask(path, photo, query, signal) {
  const named = photo.file ? query : { ...query, photo: photo.name };
  return (await send("POST", path, named, photo.file, signal)).json();
}

export const converted = async (path, body) => (await send("POST", path, {}, body)).blob();

export const previewAddress = (name) => `/api/preview?${new URLSearchParams({ photo: name })}`;

export const about = await call("GET", "about");
