// Loregraph's plugin for OpenCode. "loregraph install opencode" writes this file, and "uninstall" removes it.
// It passes events to the hook, which decides what they mean. Change nothing here but the server's arguments.
import { spawn } from "node:child_process"

const COMMANDS = {}

const WAIT_MS = 10_000 // the longest that OpenCode waits for us at any one point
const KILL_MS = 35_000 // for a hook that has missed its own deadline

// OpenCode loads the user's copy and then the project's. Only the last one for a folder acts.
const active = (globalThis[Symbol.for("loregraph")] ??= new Map())

/** Resolves to the hook's answer, which is empty after any failure. */
function runHook(event) {
  return new Promise((resolve) => {
    const [program, ...args] = COMMANDS.hook
    // Detached, so that Ctrl-C does not end it. On Windows that would open a console.
    const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"], detached: process.platform !== "win32" })
    const chunks = []
    const timer = setTimeout(() => {
      child.kill("SIGKILL")
      finish()
    }, KILL_MS)
    function finish() {
      clearTimeout(timer)
      resolve(Buffer.concat(chunks).toString())
    }
    child.on("error", finish).on("close", finish)
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.stdin.on("error", () => {}).end(JSON.stringify(event))
  })
    .then(JSON.parse)
    .catch(() => ({}))
}

/** Waits for the work until the deadline, and never rejects. */
async function inTime(work) {
  let timer
  const deadline = new Promise((resolve) => (timer = setTimeout(resolve, WAIT_MS)))
  await Promise.race([work.catch(() => {}), deadline])
  clearTimeout(timer)
}

export const Loregraph = async ({ client, directory }) => {
  const sessions = new Map()
  const replies = new Map() // the messages that a model is writing, unlike those that a fork copies
  const prompts = new Map() // what was typed, in case its reply is aborted
  let queue = Promise.resolve() // one hook at a time, so that turns keep their order

  function session(id) {
    if (!sessions.has(id)) {
      const parent = client.session.get({ path: { id } }).then(({ data }) => data.parentID)
      sessions.set(id, { parent })
      parent.catch(() => sessions.delete(id))
    }
    return sessions.get(id)
  }

  /** Resolves to the context for the model. */
  function ask(name, id, message = {}) {
    const { parent } = session(id)
    queue = queue
      .then(async () => {
        const event = { hook_event_name: name, cwd: directory, session_id: id, parent_id: await parent, ...message }
        if (event.parent_id && name !== "chat.message" && name !== "tool.execute.after") return ""
        const { systemMessage: notice, hookSpecificOutput: output } = await runHook(event)
        if (notice) client.tui.showToast({ body: { message: notice, variant: "warning" } }).catch(() => {})
        return output?.additionalContext ?? ""
      })
      .catch(() => "")
    return queue
  }

  // What we add to a prompt is kept in its metadata, where it outlasts a resume and reaches no model by itself.
  const notesOn = (part) => ((part.metadata ??= {}).loregraph ??= {})
  const noted = ({ parts }) => parts.find((part) => part.metadata?.loregraph)?.metadata.loregraph ?? {}
  const typed = (parts) => parts.find((part) => part.type === "subtask" || (part.type === "text" && !part.synthetic))

  const hooks = {
    async config(config) {
      config.mcp ??= {}
      config.mcp.loregraph ??= { type: "local", command: COMMANDS.server }
      const rules = config.permission
      if (rules?.["*"] === "ask" && !Object.keys(rules).some((name) => name.startsWith("loregraph"))) {
        for (const tool of COMMANDS.reading) rules[`loregraph_${tool}`] = "allow"
      }
    },

    async "command.execute.before"(input, { parts }) {
      if (typed(parts)) notesOn(typed(parts)).command = `/${input.command} ${input.arguments}`
    },

    async "chat.message"({ sessionID: id }, { message, parts }) {
      const notes = typed(parts) ? notesOn(typed(parts)) : {}
      prompts.set(message.id, parts.filter((part) => part.type === "text" && !part.synthetic))
      const earlier = await client.session.messages({ path: { id }, query: { limit: 1 } }).catch(() => ({}))
      const brief = earlier.data?.length === 0 ? (session(id).brief = ask("session.created", id)) : undefined
      const context = ask("chat.message", id, { info: message, parts: parts.filter((part) => part.type !== "file") })
      notes.brief = await brief
      notes.context = await context
    },

    // OpenCode calls this for each request of the conversation and for a compaction, but not for a title.
    async "experimental.chat.messages.transform"(_, { messages }) {
      const id = messages[0].info.sessionID
      const state = session(id)
      if (state.compacting) {
        state.compacting = false
        return
      }
      const notes = messages.map(noted)
      if (notes.every(({ brief }) => brief === undefined)) {
        // The message that had it was compacted, or the conversation is older than this plugin.
        notes[0] = { ...notes[0], brief: await (state.brief ??= ask("session.created", id)) }
      }
      notes.forEach(({ brief, context }, at) => {
        const parts = [brief, context].filter(Boolean).map((text) => ({ type: "text", synthetic: true, text }))
        // A copy, since the request for a title shares the message.
        if (parts.length) messages[at] = { ...messages[at], parts: [...messages[at].parts, ...parts] }
      })
    },

    async "experimental.session.compacting"({ sessionID: id }) {
      session(id).compacting = true
      ask("session.compacting", id)
    },

    async "tool.execute.before"({ tool, sessionID: id }, { args }) {
      const parts = [{ type: "tool", tool, state: { input: args } }]
      if (tool === "question") ask("tool.execute.before", id, { info: { role: "assistant" }, parts })
    },

    async "tool.execute.after"({ tool, sessionID: id, callID, args }, result) {
      if (!["task", "question", ...COMMANDS.watched].includes(tool)) return
      const state = { status: "completed", input: args, output: result.output, metadata: result.metadata }
      const parts = [{ type: "tool", tool, callID, state }]
      const context = await ask("tool.execute.after", id, { info: { role: "assistant" }, parts })
      if (context) result.output += `\n\n${context}`
    },

    async event({ event: { type, properties } }) {
      const { info, part, sessionID: id } = properties
      if (type === "message.updated" && info.role === "assistant") {
        if (info.time.completed) replies.delete(info.id)
        else if (!replies.has(info.id)) replies.set(info.id, { info, sent: new Set() })
        if (info.error?.name === "MessageAbortedError" && prompts.has(info.parentID)) {
          ask("message.aborted", info.sessionID, { parts: prompts.get(info.parentID) })
          prompts.delete(info.parentID)
        }
      } else if (type === "message.part.updated" && part.type === "text" && part.time?.end) {
        const reply = replies.get(part.messageID)
        if (!reply || reply.sent.has(part.id)) return
        reply.sent.add(part.id)
        ask(type, part.sessionID, { info: reply.info, parts: [part] })
      } else if (type === "session.compacted") {
        Object.assign(session(id), { compacting: false, brief: ask(type, id) })
      }
    },

    // "opencode run" ends as soon as this has returned.
    dispose: () => queue,
  }

  active.set(directory, hooks)
  const guarded = (hook) => async (input, output) => {
    if (active.get(directory) === hooks) await inTime(hook(input, output))
  }
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, guarded(hook)]))
}
