const PAUSE_MILLISECONDS = 120_000

// OpenCode 1 calls `server`, and OpenCode 2 calls `setup`.
export default { id: "thrice", server: forVersion1, setup: forVersion2 }

async function forVersion1({ directory }) {
  return {
    async config(config) {
      const asRules = (value) => (typeof value === "string" ? { "*": value } : { ...value })
      const permission = asRules(config.permission)
      const bash = asRules(permission.bash)
      // The last rule that matches wins, and asking must not loosen a denial.
      if ((bash["*"] ?? permission["*"]) !== "deny") {
        const denials = Object.entries(bash).filter(([key, rule]) => rule === "deny" && key.includes("thrice"))
        for (const [key] of denials) delete bash[key]
        for (const pattern of setup.guarded) bash[pattern] = "ask"
        config.permission = { ...permission, bash: { ...bash, ...Object.fromEntries(denials) } }
      }
      if (setup.mcp) config.mcp = { thrice: { type: "local", command: setup.mcp }, ...config.mcp }
    },
    async event({ event }) {
      if (event.type === "session.idle") callHook("turn", directory)
    },
    async "experimental.chat.system.transform"({ sessionID }, output) {
      const text = briefingFor(sessionID, directory)
      if (text) output.system.push(text)
    },
    async dispose() {
      if (briefings.size) callHook("end", directory)
    },
  }
}

async function forVersion2(context) {
  if (!context.permission?.hook) return // late releases of OpenCode 1 call this too, with less
  const { directory } = context.location
  const sessions = new Set() // of this folder: one server has those of every folder
  await context.permission.hook("evaluate", (request) => {
    if (request.action === "shell" && request.effect === "allow" && request.resources.some(needsPerson)) {
      request.effect = "ask"
    }
  })
  await context.session.hook("context", (request) => {
    sessions.add(request.sessionID)
    const text = briefingFor(request.sessionID, directory)
    if (text) request.system.push({ type: "text", text })
  })
  if (setup.mcp) {
    await context.mcp.transform((servers) => {
      if (!servers.get("thrice")) servers.set("thrice", { type: "local", command: setup.mcp })
    })
  }
  // The server outlives its sessions, so a pause stands in for a session's end.
  let pause
  const stop = new AbortController()
  const watchTurns = async () => {
    for await (const { type, data } of context.event.subscribe({ signal: stop.signal })) {
      if (!type.startsWith("session.execution.") || !sessions.has(data.sessionID)) continue
      clearTimeout(pause)
      if (type === "session.execution.started") continue
      callHook("turn", directory)
      pause = setTimeout(() => callHook("end", directory), PAUSE_MILLISECONDS).unref()
    }
  }
  watchTurns().catch(() => {}) // stopping it rejects
  return () => {
    stop.abort()
    clearTimeout(pause)
    if (sessions.size) callHook("end", directory)
  }
}
