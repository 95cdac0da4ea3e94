// Written by `thrice install`, and removed by `thrice uninstall`.
import { spawnSync } from "node:child_process"
import { appendFileSync, existsSync, writeFileSync } from "node:fs"
import { resolve } from "node:path"

const setup = SETUP
const briefings = new Map()
const needsPerson = (command) => new RegExp(setup.needsPerson).test(command)

// The hook returns at once. Waiting for it keeps a headless run from exiting before it has started.
function callHook(event, cwd) {
  try {
    const [program, ...words] = setup.hook
    const env = { ...process.env, ...setup.variables }
    const options = { input: JSON.stringify({ cwd }), env, timeout: 5000, windowsHide: true }
    const result = spawnSync(program, [...words, event], options)
    if (result.status !== 0 && setup.errorLog) {
      appendFileSync(setup.errorLog, "The hook could not start: thrice was moved or removed.\n")
    }
    if (setup.signOfLife) writeFileSync(setup.signOfLife, new Date().toISOString())
    return JSON.parse(result.stdout).hookSpecificOutput.additionalContext
  } catch {
    return ""
  }
}

function briefingFor(session, cwd) {
  if (!briefings.has(session)) briefings.set(session, callHook("start", cwd))
  return briefings.get(session)
}
