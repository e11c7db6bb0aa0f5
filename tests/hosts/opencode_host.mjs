// Calls plugins as OpenCode does. test_opencode.py has the real one.
import { readFileSync } from "node:fs"

const stored = {} // each session's messages
const client = {
  session: {
    get: async ({ path }) => ({ data: { parentID: path.id === "child" ? "main" : undefined } }),
    messages: async ({ path }) => ({ data: stored[path.id] ?? [] }),
  },
}
const plugins = []
let count = 0

export async function load(file) {
  // With a comment of its own, or two files with the same text would be one module.
  const module = await import(`data:text/javascript,${encodeURIComponent(`${readFileSync(file)}//${count++}`)}`)
  for (const start of Object.values(module)) plugins.push(await start({ client, directory: process.cwd() }))
}

export async function trigger(name, input, output) {
  for (const plugin of plugins) await plugin[name](input, output)
  return output
}

export async function prompt(sessionID, text, command) {
  const parts = [{ type: "text", text }]
  if (command) await trigger("command.execute.before", { sessionID, ...command }, { parts })
  const info = { id: `msg_${count++}`, role: "user", sessionID }
  await trigger("chat.message", { sessionID }, { message: info, parts })
  stored[sessionID] = [...(stored[sessionID] ?? []), structuredClone({ info, parts })]
}

/** Resolves to the text of the messages that the model gets. */
export async function request(sessionID) {
  const output = await trigger("experimental.chat.messages.transform", {}, { messages: [...stored[sessionID]] })
  return output.messages.flatMap(({ parts }) => parts.map((part) => part.text)).join("\n")
}

/** Nobody waits for an event. */
function emit(type, properties) {
  for (const plugin of plugins) plugin.event({ event: { type, properties } })
}

export function reply(sessionID, text, { summary, copied } = {}) {
  const info = { id: `msg_${count++}`, role: "assistant", sessionID, summary, time: { created: 1 } }
  const finished = { ...info, time: { created: 1, completed: 2 } }
  const part = { id: `prt_${count++}`, messageID: info.id, sessionID, type: "text", text, time: { start: 1, end: 2 } }
  emit("message.updated", { info: copied ? finished : info })
  emit("message.part.updated", { part: { ...part, text: text.slice(0, 2), time: { start: 1 } } })
  emit("message.part.updated", { part })
  emit("message.part.updated", { part })
  emit("message.updated", { info: finished })
}

export function abort(sessionID) {
  const parentID = stored[sessionID].at(-1).info.id
  const error = { name: "MessageAbortedError" }
  emit("message.updated", { info: { role: "assistant", sessionID, parentID, error, time: { completed: 2 } } })
}

/** Resolves to the text of the request for the summary. */
export async function compact(sessionID, summary) {
  await trigger("experimental.session.compacting", { sessionID }, {})
  const text = await request(sessionID)
  reply(sessionID, summary, { summary: true })
  stored[sessionID] = [{ info: { role: "user", sessionID }, parts: [{ type: "text", text: summary }] }]
  emit("session.compacted", { sessionID })
  return text
}

export async function exit(result) {
  await trigger("dispose")
  process.stdout.write(JSON.stringify(result), () => process.exit())
}
