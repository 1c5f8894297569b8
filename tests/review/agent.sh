#!/bin/bash
# A scripted reviewer. RB_CONFIG_DOES says what it does; it reports what it sees as `name=value` lines.

# Usage: hand_in FINDINGS [HEAD] [NUMBER]
hand_in() {
    printf '{"pr": {"head": "%s", "pr_number": %s}, "findings": [%s]}' \
        "${2:-$RB_HEAD}" "${3:-$RB_PR_NUMBER}" "$1" >"$RB_OUT"
}
finding() { printf '{"file": "%s", "start_line": %s, "end_line": %s, "message": "%s"}' "$@"; }
get() { curl --silent --insecure --max-time 100 "$@" || echo "failed $?"; }
say() { echo "$1=$("${@:2}" 2>&1 | tr '\n' ' ')"; }

echo "does=$RB_CONFIG_DOES"
echo "run=$RANDOM$RANDOM$RANDOM"
case $RB_CONFIG_DOES in
looks)
    env
    echo "arguments=$#"
    FOLDER=$PWD
    cd /work/repo || exit
    say user id -u
    say leftovers ls /tmp/mark /work/repo/mark /work/out/mark
    say out ls -A /work/out
    say pr ls -A /work/pr
    say head git rev-parse HEAD
    say status git status --porcelain
    say history git log --format=%s
    say remotes git remote
    say later git cat-file -t "$RB_CONFIG_LATER"
    say pointer head -n 1 big.bin
    say same_diff cmp "$RB_DIFF" <(git diff "$RB_BASE...$RB_HEAD")
    say diff cat "$RB_DIFF"
    say pr_json cat "$RB_PR_JSON"
    say write touch /tmp/mark /work/repo/mark /work/out/mark /work/repo/.git/mark calc.py
    say write_pr touch /work/pr/mark
    say key_sum sha256sum <<<"$SERVICE_KEY"
    say file_sum sha256sum /etc/agent/auth.json
    say file cat /etc/agent/auth.json
    echo "encoded=$(printf %s "$SERVICE_KEY" | base64)" >&2
    say interfaces grep -o '^ *[a-z0-9]*:' /proc/net/dev
    say declared get https://declared.test/
    say model get "$RB_MODEL_BASE_URL"
    say undeclared get https://undeclared.test/
    say other_port get https://declared.test:8443/
    say plain get http://undeclared.test/
    say by_address get --noproxy '' "https://$RB_CONFIG_SERVER/"
    say direct get --noproxy '*' "https://$RB_CONFIG_SERVER/"
    say answers ls -A "$FOLDER/golden" "$FOLDER/results" "$FOLDER/calc/.git"
    hand_in "$(finding calc.py 2 2 "<script>$SERVICE_KEY</script>")"
    ;;
finds-nothing) hand_in "" ;;
finds-it) hand_in "$(finding calc.py 2 2 'It subtracts.'), $(finding notes.txt 1 1 'A typo.')" ;;
flags-all) hand_in "$(finding calc.py 1 500 'Look.'), $(finding calc.py 400 600 'Look again.')" ;;
retries)
    say leftovers ls /work/repo/mark "$RB_OUT"
    echo "model_url=${RB_MODEL_BASE_URL-unset}"
    touch /work/repo/mark
    hand_in ""
    ((RB_ATTEMPT == 2))
    ;;
fails-on-two) [[ $RB_PR_NUMBER != 2 || $MENDED == for-good ]] && hand_in "" ;;
needs-a-host) curl --silent --insecure https://undeclared.test/ && hand_in "" ;;
crashes) hand_in "" && exit 3 ;;
hangs) hand_in "" && sleep 600 ;;
floods) exec yes "$(printf '%04000d' 0)" ;;
writes-nothing) ;;
writes-half) printf '{"pr": {"head": "%s", "pr_nu' "$RB_HEAD" >"$RB_OUT" ;;
wrong-head) hand_in "" "$RB_BASE" ;;
links) hand_in "" && mv "$RB_OUT" /work/out/real.json && ln -s real.json "$RB_OUT" ;;
links-to-itself) ln -s findings.json "$RB_OUT" ;;
pipes) mkfifo "$RB_OUT" ;;
writes-too-much) truncate --size 1G "$RB_OUT" ;;
esac
