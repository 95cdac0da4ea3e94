"""Commands that only look around, or that feed or trim a pipeline. They are never a step of the work."""

_LISTED = """
ls, ll, la, cat, bat, head, tail, less, more, grep, egrep, fgrep, rg, ag, ack, find, fd, tree, wc, pwd,
echo, printf, which, type, whereis, file, stat, du, df, sed, awk, cut, sort, uniq, tr, jq, yq, nl, diff,
cmp, comm, xxd, od, hexdump, strings, realpath, readlink, basename, dirname, date, sleep, wait, true, false,
:, test, [, read, exit, return, break, continue, set, unset, shift, trap, clear, history, man, help, whoami,
id, uname, hostname, printenv, env, ps, pgrep, top, htop, lsof, netstat, ss, jobs, fg, bg, disown, seq, tee,
column, paste, rev, tac, base64, md5, md5sum, shasum, sha256sum, mktemp, open, code, vi, vim, nvim, nano,
emacs, pbcopy, pbpaste, popd, z, j, eza, exa, alias, cloc, tokei, ping, dig, nslookup, apply_patch, thrice,
review-skill, zeref-validate, claude, codex, gemini, opencode, copilot, pi, dir, where, findstr,
get-content, get-childitem, get-item, get-itemproperty, get-command, get-location, get-process, get-service,
get-date, get-member, get-help, get-filehash, get-module, get-variable, get-ciminstance,
get-nettcpconnection, select-string, select-object, where-object, foreach-object, sort-object, group-object,
measure-object, compare-object, tee-object, test-path, resolve-path, split-path, join-path, format-table,
format-list, format-hex, out-string, out-null, out-host, write-host, write-output, write-error,
write-warning, convertfrom-json, convertto-json, start-sleep, pop-location, gc, gci, gi, gcm, sls, select,
foreach, measure, ft, fl, %, ?, git status, git diff, git log, git show, git branch, git blame, git grep,
git ls-files, git ls-tree, git ls-remote, git rev-parse, git rev-list, git remote, git config, git cat-file,
git merge-base, git reflog, git describe, git shortlog, git check-ignore, git for-each-ref, git show-ref,
git symbolic-ref, git name-rev, git diff-tree, git count-objects, git fsck, git stash list, git stash show,
git worktree list, gh auth status, gh repo view, go doc, go env, go list, go version, npm ls, npm list, npm
view, pip list, pip show, docker ps, docker images"""
LOOKING = frozenset(" ".join(entry.split()) for entry in _LISTED.split(","))
