use super::{Ending, Mode, run};
use crate::model::Model;
use crate::phone::State;

#[track_caller]
fn check(line: &str, stdout: &str, status: u8) {
    let outcome = run(&mut State::default(), line, Mode::Raw, Vec::new());
    assert_eq!((&*String::from_utf8_lossy(&outcome.stdout), outcome.ending), (stdout, Ending::Exit(status)));
}

#[test]
fn quotes_keep_syntax_as_text() {
    check(r#"echo 'a; $b "c"' "d 'e' \$ \n" f\ \&g"#, "a; $b \"c\" d 'e' $ \\n f &g\n", 0);
    check(r"echo 'it'\''s' '' 你好", "it's  你好\n", 0);
}

#[test]
fn variables_expand_outside_single_quotes() {
    check(r#"a='1  2'; echo "$a" '$a' b$Missing a=3 $"#, "1  2 $a b a=3 $\n", 0);
}

#[test]
fn an_unquoted_wildcard_names_files() {
    check("echo >a1.jar; echo 22 >a2.jar; echo >a.txt; stat -c '%s %n' a*.jar", "1 a1.jar\n3 a2.jar\n", 0);
    check("echo >a; echo * '*' b*", "a * b*\n", 0);
}

#[test]
fn statuses_choose_what_runs() {
    check("cat absent && echo a || echo b; echo c || echo d\necho e", "b\nc\ne\n", 0);
    check("exec cat absent; echo a", "", 1);
}

#[test]
fn pipes_and_redirections_carry_output() {
    check("echo a | cat | cat", "a\n", 0);
    check("echo a >f; echo b >>f; cat <f; echo c > f; cat f; rm -f f; cat f", "a\nb\nc\n", 1);
    check("echo a >&2; echo b >/dev/null", "", 0);
    check("nothing 2>&1", "/system/bin/sh: nothing: inaccessible or not found\n", 127);
}

#[test]
fn a_syntax_error_runs_nothing() {
    for mistake in ["'b", "; ; echo b", "&&", ">", ")", "& echo b", "$(id)", "\"`id`\""] {
        check(&format!("echo a; echo {mistake}"), "", 1);
    }
}

#[test]
fn text_outside_the_keyboard_fails() {
    check("input text é", "", 255);
}

#[test]
fn the_helper_needs_its_jar_and_holds_the_automation_slot() {
    let mut state = State::default();
    let mut run = |line| run(&mut state, line, Mode::Raw, Vec::new());
    let start = "CLASSPATH=/h.jar exec app_process / Main";
    assert_eq!(run(start).ending, Ending::Exit(134));
    run("echo >/h.jar");
    assert!(matches!(run(start).ending, Ending::Helper(_)));
    assert_eq!(run(start).ending, Ending::Exit(1));
    assert_eq!(run("uiautomator dump").ending, Ending::Exit(137));
}

/// Runs the line on a phone with the playground, and gives the texts that the app then shows.
fn shown_after(line: &str) -> Vec<String> {
    let mut state = State { model: Model::with_playground(), ..State::default() };
    assert_eq!(run(&mut state, line, Mode::Raw, Vec::new()).ending, Ending::Exit(0));
    state.model.note_deeds();
    state.model.ui.active_window().unwrap().nodes.into_iter().map(|node| node.view.text).collect()
}

#[test]
fn the_playground_shows_its_intent_and_the_staged_scene() {
    let mock = "cmd location providers";
    let facts = shown_after(&format!(
        "appops set 2000 android:mock_location allow && {mock} add-test-provider gps && \
         {mock} set-test-provider-enabled gps true && {mock} set-test-provider-location gps --location -1.5,2 && \
         echo >'/sdcard/Movies/a b.mp4' && \
         am broadcast -a android.intent.action.MEDIA_SCANNER_SCAN_FILE -d file:///sdcard/Movies/a%20b.mp4 && \
         pm grant dev.tapgate.playground android.permission.RECORD_AUDIO && am start -d playground://phone"
    ));
    let extras = shown_after("am start -d playground://intent --es a -n --ez b true --ed c 2");
    let expected = ["Location: -1.5000 2.0000", "Media: a b.mp4", "Granted: RECORD_AUDIO"];
    for text in
        expected.into_iter().chain(["a is the string -n", "b is the boolean true", "c is the double 2.0"])
    {
        assert!(facts.iter().chain(&extras).any(|shown| shown == text), "{text}: {facts:?} {extras:?}");
    }
    check("cmd location providers add-test-provider gps", "", 255);
    check("am start -d playground://intent --ei a 1.5", "", 255);
}
