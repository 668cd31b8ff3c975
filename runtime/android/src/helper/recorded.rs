//! Decodes the replies that the helper's own code wrote for Android's real widgets; see `helper/frames`.

use super::reply::{Field, Reply};
use crate::testing::rect;
use crate::{Display, Mark, NodeFlags, Picture, PictureRequest, Result, WindowKind, picture};

const DISPLAY: Display = Display { width: 360, height: 640, rotation: 0, awake: true, locked: false };

#[track_caller]
fn decode<T>(name: &str, read: fn(&mut Reply) -> Result<T>) -> T {
    let frame = std::fs::read(format!("{}/helper/frames/{name}.bin", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let (header, body) = frame.split_at(9);
    assert_eq!(header, [&(frame.len() as u32 - 4).to_be_bytes()[..], &[0, 0, 0, 1, 0]].concat());
    let mut reply = Reply(body);
    let decoded = read(&mut reply).unwrap();
    assert!(reply.0.is_empty(), "{name} has bytes left over");
    decoded
}

#[test]
fn trees() {
    for api in [24, 29, 34, 37] {
        let tree = decode(&format!("tree-api{api}"), |reply| reply.tree());
        assert_eq!((tree.version, tree.display, tree.toasts), (1, DISPLAY, vec!["Saved".to_owned()]));
        assert_eq!(tree.foreground.unwrap().package, "org.robolectric.default");
        let [navigation, status, window] = &tree.windows[..] else { panic!("not 3 windows at API {api}") };
        assert_eq!((navigation.kind, status.kind), (WindowKind::System, WindowKind::System));
        assert_eq!((window.kind, window.active), (WindowKind::Application, true));
        let [_, _, _, _, title, switch, search, password] = &window.nodes[..] else {
            panic!("not 8 nodes at API {api}")
        };

        assert!(0 < title.drawing_order && title.drawing_order < switch.drawing_order);
        assert_eq!((title.parent, title.bounds), (Some(3), rect(0, 24, 360, 84)));
        assert_eq!((&title.id[..], &title.text[..]), ("android:id/title", "Sign in"));
        assert!(
            switch.text.starts_with("Wi-Fi")
                && switch.flags.contains(NodeFlags::CHECKABLE | NodeFlags::CHECKED)
        );
        assert_eq!((&search.text[..], &search.hint[..]), ("", "Search"));
        assert!(search.flags.contains(NodeFlags::EDITABLE));
        assert_eq!(
            (&password.text[..], &password.hint[..]),
            ("•••••••", if api == 24 { "" } else { "Password" })
        );
        assert!(password.flags.contains(NodeFlags::EDITABLE | NodeFlags::PASSWORD | NodeFlags::FOCUSED));
    }
}

#[test]
fn fields() {
    let field =
        |is_password, text: &str, selection| Some(Field { is_password, text: text.to_owned(), selection });
    for (name, expected) in [
        ("field-none", None),
        ("field-hint", field(false, "", None)),
        ("field-unicode", field(false, "你好 שלום 🙂", Some(10..10))),
        ("field-password", field(true, "•••••••", Some(7..7))),
    ] {
        assert_eq!(decode(name, |reply| reply.field()), (true, expected), "{name}");
    }
}

#[tokio::test]
async fn a_picture_is_encoded_again_only_for_marks() {
    let taken = decode("picture", |reply| reply.picture());
    assert_eq!((taken.width, taken.height, taken.display), (90, 160, DISPLAY));
    let mut request = PictureRequest { max_side: 160, ..PictureRequest::default() };
    assert_eq!(picture::from_jpeg(taken.clone(), &request).await, Ok(Some(taken.clone())));

    request.marks.push(Mark { bounds: rect(0, 84, 360, 144), label: "e2".to_owned() });
    let marked = picture::from_jpeg(taken.clone(), &request).await.unwrap().unwrap();
    assert_eq!((marked.width, marked.height), (90, 160));
    assert_ne!(marked.jpeg, taken.jpeg);
}

#[tokio::test]
async fn a_size_that_no_picture_has_is_not_passed_on() {
    let taken = decode("picture", |reply| reply.picture());
    let request = PictureRequest { max_side: 160, ..PictureRequest::default() };
    for width in [0, 5000] {
        let picture = picture::from_jpeg(Picture { width, ..taken.clone() }, &request).await;
        assert_eq!(picture.unwrap().unwrap().width, 90);
    }
}
