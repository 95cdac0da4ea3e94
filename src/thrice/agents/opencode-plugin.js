// Written by `thrice install`, and removed by `thrice uninstall`.
import { spawnSync } from "node:child_process"
import { appendFileSync } from "node:fs"

const setup = SETUP

export const Thrice = async ({ directory }) => {
  const briefings = new Map()
  let hasWorked = false

  // The hook returns at once. Waiting for it keeps `opencode run` from exiting before it has started.
  function callHook(event) {
    try {
      const [program, ...words] = setup.hook
      const options = { input: JSON.stringify({ cwd: directory }), timeout: 5000, windowsHide: true }
      const result = spawnSync(program, [...words, event], options)
      if (result.status !== 0 && setup.errorLog) {
        appendFileSync(setup.errorLog, "The hook could not start: thrice was moved or removed.\n")
      }
      return JSON.parse(result.stdout).hookSpecificOutput.additionalContext
    } catch {
      return ""
    }
  }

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
      if (event.type === "session.idle") callHook("turn")
    },
    async "experimental.chat.system.transform"({ sessionID }, output) {
      hasWorked = true
      if (!briefings.has(sessionID)) briefings.set(sessionID, callHook("start"))
      if (briefings.get(sessionID)) output.system.push(briefings.get(sessionID))
    },
    async dispose() {
      if (hasWorked) callHook("end")
    },
  }
}
