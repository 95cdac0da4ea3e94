export default function (pi) {
  let isHeadless

  pi.on("before_agent_start", (event, context) => {
    // pi's history does not say whether a person is there, or whether a file is new. These entries do.
    if (isHeadless !== !context.hasUI) pi.appendEntry("thrice", { headless: (isHeadless = !context.hasUI) })
    const text = briefingFor(context.sessionManager.getSessionId(), context.cwd)
    if (text) return { systemPrompt: `${event.systemPrompt}\n\n${text}` }
  })

  pi.on("tool_call", async ({ toolName, toolCallId, input }, context) => {
    if (toolName === "write" && !existsSync(resolve(context.cwd, input.path))) {
      pi.appendEntry("thrice", { creates: toolCallId })
    }
    if (!["bash", "powershell"].includes(toolName) || !needsPerson(input.command)) return
    if (!context.hasUI) return { block: true, reason: "Only a person may approve a skill." }
    if (!(await context.ui.confirm("Let the agent run this?", input.command))) {
      return { block: true, reason: "Blocked by the user." }
    }
  })

  pi.on("agent_end", (_, context) => void callHook("turn", context.cwd))
  pi.on("session_shutdown", (_, context) => {
    if (briefings.size) callHook("end", context.cwd)
  })

  if (setup.mcp) {
    const [command, ...args] = setup.mcp
    pi.registerMcpServer?.("thrice", { command, args, exposure: "direct" })
  }
}
