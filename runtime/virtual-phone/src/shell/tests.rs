use super::{Ending, Mode, run};
use crate::phone::State;

#[track_caller]
fn check(line: &str, stdout: &str, status: u8) {
    let outcome = run(&mut State::default(), line, Mode::Raw);
    assert_eq!((&*String::from_utf8_lossy(&outcome.stdout), outcome.ending), (stdout, Ending::Exit(status)));
}

#[test]
fn quotes_keep_syntax_as_text() {
    check(r#"echo 'a; $b "c"' "d 'e' \$ \n" f\ \&g"#, "a; $b \"c\" d 'e' $ \\n f &g\n", 0);
    check(r"echo 'it'\''s' '' 你好", "it's  你好\n", 0);
}

#[test]
fn unquoted_syntax_is_run_so_that_missing_quotes_show() {
    check("echo a$Missing $(echo b  c) `echo d`; echo e", "a b c d\ne\n", 0);
}

#[test]
fn variables_are_split_only_outside_quotes() {
    check(r#"a='1  2'; echo $a "$a" ${a}3 $"#, "1 2 1  2 1 23 $\n", 0);
}

#[test]
fn statuses_choose_what_runs() {
    check("false && echo a || echo b; true || echo c\necho $?", "b\n0\n", 0);
    check("false || { echo a; exit 3; }; echo b", "a\n", 3);
    check("exec echo a; echo b", "a\n", 0);
}

#[test]
fn pipes_and_redirections_carry_output() {
    check("{ echo one; echo two; echo three; } | grep -E 'ne|ee' | cat", "one\nthree\n", 0);
    check("echo a >f; echo b >>f; cat <f; echo c > f; cat f; rm f; cat f", "a\nb\nc\n", 1);
    check(
        "echo a >&2; echo b >/dev/null; nothing 2>&1",
        "/system/bin/sh: nothing: inaccessible or not found\n",
        127,
    );
}

#[test]
fn a_syntax_error_runs_nothing() {
    for line in
        ["echo a; echo 'b", "echo a; ; echo b", "echo a &&", "echo a; { echo b", "echo a >", "echo a )"]
    {
        check(line, "", 1);
    }
}

#[test]
fn text_outside_the_keyboard_fails() {
    check("input text é", "", 255);
}

#[test]
fn the_helper_needs_its_jar_and_holds_the_automation_slot() {
    let mut state = State::default();
    let mut run = |line| run(&mut state, line, Mode::Raw);
    let start = "CLASSPATH=/h.jar exec app_process / Main";
    assert_eq!(run(start).ending, Ending::Exit(134));
    run("echo >/h.jar");
    assert!(matches!(run(start).ending, Ending::Helper(_)));
    assert_eq!(run(start).ending, Ending::Exit(1));
    assert_eq!(run("uiautomator dump").ending, Ending::Exit(137));
}
