//! Layouts sketched as indented lines: a class, its bounds, then `tap`, `scroll`, `unseen`, `z=ORDER` and a label.

use crate::{Blocked, Layout, Rect, ViewFacts, WindowFacts, WindowKind};

const DISPLAY: Rect = Rect { left: 0, top: 0, right: 1080, bottom: 2400 };
const APP: WindowFacts =
    WindowFacts { kind: WindowKind::Application, package: "app", bounds: DISPLAY, active: true };

fn rect(edges: &str) -> Rect {
    let edges: Vec<i32> = edges.split(',').map(|edge| edge.parse().unwrap()).collect();
    Rect { left: edges[0], top: edges[1], right: edges[2], bottom: edges[3] }
}

/// The sketch is inside a root, which is view 0, so a view's place is its line's number.
fn layout_under(above: &[WindowFacts], sketch: &str) -> Layout {
    let window = above.len();
    let mut views = vec![ViewFacts { window, bounds: DISPLAY, ..ViewFacts::default() }];
    let mut ancestors = vec![0];
    for line in sketch.trim_start_matches('\n').lines() {
        ancestors.truncate(1 + line.len() - line.trim_start().len());
        let mut words = line.split_whitespace();
        let (class, bounds) = (words.next().unwrap(), rect(words.next().unwrap()));
        let mut view =
            ViewFacts { window, parent: ancestors.last().copied(), class, bounds, ..ViewFacts::default() };
        for word in words {
            match (word, word.split_once('=')) {
                ("tap", _) => view.takes_taps = true,
                ("scroll", _) => view.scrollable = true,
                ("unseen", _) => view.unseen = true,
                (_, Some(("z", order))) => view.drawing_order = order.parse().unwrap(),
                (_, Some(("id", id))) => view.id = id,
                (_, Some((_, description))) => view.description = description,
                _ => view.text = word,
            }
        }
        ancestors.push(views.len());
        views.push(view);
    }
    let app = WindowFacts { active: !above.iter().any(|window| window.active), ..APP };
    Layout::new(DISPLAY, &[above, &[app]].concat(), &views)
}

fn layout(sketch: &str) -> Layout {
    layout_under(&[], sketch)
}

fn hidden(layout: &Layout) -> Vec<usize> {
    (0..layout.views.len())
        .filter(|view| layout.views[*view].label.is_some() && layout.is_hidden(*view))
        .collect()
}

#[test]
fn a_scrim_hides_the_page_and_not_its_sheet() {
    let layout = layout(
        "
Group 0,0,1080,2400
 Text 40,120,600,220 Files
 Button 60,1900,1020,2040 tap Rename
View 0,0,1080,2400 tap
Group 0,1600,1080,2400
 Row 0,1860,1080,2060 tap Bin",
    );
    assert_eq!(hidden(&layout), [2, 3]);
    assert_eq!(layout.touch_point(3), Err(Blocked::Covered(6)));
    assert_eq!(layout.touch_point(6), Ok((540, 1960)));
    assert_eq!(layout.takers_at((540, 1960)), [6]);
}

#[test]
fn the_drawing_order_beats_the_order_in_the_tree() {
    let sketch = |first, second| {
        layout(&format!("Button 0,0,400,200 tap z={first} One\nButton 0,0,400,200 tap z={second} Two"))
    };
    assert_eq!((hidden(&sketch(1, 2)), sketch(1, 2).takers_at((9, 9))), (vec![1], vec![2]));
    assert_eq!((hidden(&sketch(2, 1)), sketch(2, 1).takers_at((9, 9))), (vec![2], vec![1]));
}

#[test]
fn a_partly_covered_row_is_touched_on_its_free_part_even_by_a_covered_label() {
    let layout = layout(
        "
RecyclerView 0,200,1080,2400 scroll
 Row 0,2080,1080,2340 tap
  Text 40,2185,600,2250 Language
Group 0,2180,1080,2400
 Tab 0,2180,1080,2400 tap Shop",
    );
    assert_eq!(layout.touch_point(3), Ok((540, 2130)));
    assert_eq!(layout.free_area(1), Ok(rect("0,200,1080,2180")));
}

#[test]
fn a_row_is_touched_beside_its_button_and_never_through_it() {
    let row = layout("Row 0,0,1000,200 tap desc=Song\n Button 400,0,600,200 tap Buy");
    assert_eq!((row.touch_point(1), row.touch_point(2)), (Ok((200, 100)), Ok((500, 100))));
    let filled = layout("Row 0,0,1000,200 tap desc=Song\n Button 0,0,1000,200 tap Buy");
    assert_eq!(filled.touch_point(1), Err(Blocked::Covered(2)));
    let wrapped = layout("Row 0,0,1000,200 tap desc=Song\n View 0,0,1000,200 tap");
    assert_eq!(wrapped.touch_point(1), Ok((500, 100)));
}

#[test]
fn an_unknown_order_is_refused_and_hides_nothing() {
    let layout = layout("Button 200,2200,400,2300 tap Phone\nImage 0,2100,1080,2400 tap");
    assert_eq!(layout.touch_point(1), Err(Blocked::Unsure(2)));
    assert_eq!((hidden(&layout), layout.takers_at((300, 2250))), (vec![], vec![2, 1]));
}

#[test]
fn without_an_order_content_scrolls_under_a_header() {
    let layout = layout(
        "
Group 0,0,1080,400
 Button 0,260,1080,400 tap Search
ListView 0,240,1080,2400 scroll
 Row 0,270,1080,390 tap First",
    );
    assert_eq!((layout.touch_point(2), layout.touch_point(4)), (Ok((540, 330)), Err(Blocked::Covered(2))));
}

#[test]
fn a_page_hides_the_page_behind_it_and_a_sparse_layer_does_not() {
    let behind = "Group 0,0,1080,2400 z=1\n Text 40,120,600,220 One\n Button 60,1000,1020,1160 tap Open\n";
    let under = |front: &str| layout(&format!("{behind}Group 0,0,1080,2400 z=2\n{front}"));
    assert_eq!(
        hidden(&under(" Text 0,0,9,9 Two\n ScrollView 0,260,1080,2400\n  Text 0,300,900,400 Body")),
        [2, 3]
    );
    assert_eq!(hidden(&under(" Text 200,130,700,210 Two\n Text 0,500,900,600 Body")), [2, 3]);
    let sparse = under(" Image 940,500,1060,620 tap desc=Tools");
    assert_eq!((hidden(&sparse), sparse.touch_point(3)), (vec![], Ok((540, 1080))));
}

#[test]
fn transparent_things_hide_nothing() {
    let empty =
        layout("Group 0,200,1080,2400\n Text 0,900,1080,1000 tap Nothing\nRecyclerView 0,200,1080,2400");
    assert_eq!((hidden(&empty), empty.touch_point(2)), (vec![], Err(Blocked::Covered(3))));
    let card = layout("Group 0,0,1080,300\n Text 0,0,500,100 Title\n View 0,0,1080,300 tap desc=Open");
    assert_eq!((hidden(&card), card.touch_point(2)), (vec![], Ok((250, 50))));
    let ghost = layout("Button 0,0,400,200 tap z=1 Go\nView 0,0,400,200 tap unseen z=2");
    assert_eq!((hidden(&ghost), ghost.touch_point(1)), (vec![], Err(Blocked::Covered(2))));
}

#[test]
fn a_touch_does_not_pass_through_a_plain_label_to_another_control() {
    let layout = layout("Button 0,0,1080,400 tap z=1 Delete\nText 100,100,500,200 z=2 Saved");
    assert_eq!(layout.touch_point(2), Err(Blocked::Unsure(1)));
}

#[test]
fn an_open_drawer_covers_all_of_its_page() {
    let layout = layout(
        "
DrawerLayout 0,0,1080,2400
 Group 0,0,1080,2400
  Button 900,100,1060,200 tap Search
 Group 0,0,800,2400
  Row 0,300,800,450 tap Inbox",
    );
    assert_eq!((hidden(&layout), layout.touch_point(5)), (vec![3], Ok((400, 375))));
}

#[test]
fn a_drawer_is_in_front_wherever_a_dump_lists_it() {
    let layout = layout(
        "
DrawerLayout 0,0,1080,2400
 ListView 0,0,800,2400 tap
  Row 0,300,800,450 tap Inbox
 Group 0,66,1080,2400
  View 0,220,1080,2400 tap desc=Loading",
    );
    assert_eq!((hidden(&layout), layout.touch_point(3)), (vec![5], Ok((400, 375))));
}

#[test]
fn a_barrier_that_flutter_lists_last_is_behind_its_dialog() {
    let layout = layout(
        "
android.view.View 0,0,1080,2400
 android.view.View 0,0,1080,2400
  Button 600,1300,900,1400 tap desc=OK
 android.view.View 0,0,1080,2400 tap desc=Dismiss",
    );
    assert_eq!((hidden(&layout), layout.touch_point(3)), (vec![], Ok((750, 1350))));
}

#[test]
fn a_dump_does_not_say_which_of_two_nearly_equal_pages_is_in_front() {
    let layout = layout(
        "
Group 0,0,1080,2400
 Button 0,900,1080,1100 tap Erase
Group 0,66,1080,2400
 ListView 0,66,1080,2400 scroll
  Row 0,900,1080,1100 tap Open",
    );
    assert_eq!((hidden(&layout), layout.touch_point(5)), (vec![], Err(Blocked::Unsure(2))));
}

#[test]
fn a_view_is_not_touched_outside_its_parent_unless_a_toolkit_draws_it() {
    let under = |class: &str| {
        layout(&format!("{class} 0,600,800,1200\n Button 0,1200,400,1250 tap Go")).touch_point(2)
    };
    assert_eq!((under("Group"), under("android.view.View")), (Err(Blocked::OffScreen), Ok((200, 1225))));
}

#[test]
fn a_scrim_that_a_dump_lists_before_its_page_is_not_taken_to_be_behind_it() {
    let layout = layout("View 0,0,1080,2400 tap\nGroup 0,80,1080,2280\n Button 60,1000,700,1140 tap Rename");
    assert_eq!(layout.touch_point(3), Err(Blocked::Unsure(1)));
}

#[test]
fn a_snackbar_covers_what_is_under_it_and_a_sheet_over_a_video_does_not() {
    let snack = layout(
        "Button 60,2020,1020,2160 tap z=1 Next\nGroup 20,2000,1060,2180 z=2\n Text 40,2000,800,2180 Sent",
    );
    assert_eq!((hidden(&snack), snack.touch_point(1)), (vec![1], Err(Blocked::Covered(2))));
    let player = layout("Text 40,100,600,200 z=1 Episode\nView 0,0,1080,2400 tap z=2 desc=Controls");
    assert_eq!(hidden(&player), []);
}

#[test]
fn a_sliver_is_neither_shown_nor_touched() {
    let layout = layout("WebView 0,200,1080,2300 scroll\n Link 40,2298,500,2300 tap Contact");
    assert_eq!((hidden(&layout), layout.touch_point(2)), (vec![2], Err(Blocked::Sliver)));
}

#[test]
fn on_a_web_page_only_a_backdrop_says_what_is_in_front() {
    let page = |rest: &str| layout(&format!("WebView 0,0,1080,2400 scroll\n Group 0,0,1080,200\n{rest}"));
    let header = page("  Link 0,0,1080,200 tap Home\n Group 0,0,1080,2400\n  Link 40,50,400,150 tap Buy");
    assert_eq!(header.touch_point(5), Err(Blocked::Unsure(3)));
    let modal =
        page("  Link 0,0,400,200 tap Home\n View 0,0,1080,2400 tap\n Link 40,900,400,1000 tap Accept");
    assert_eq!((hidden(&modal), modal.touch_point(5)), (vec![3], Ok((220, 950))));
}

#[test]
fn windows_take_their_touches() {
    let sketch =
        "Button 0,1500,100,1700 tap Half\nButton 0,1800,100,1900 tap Under\nButton 0,0,100,60 tap Top";
    let window = |kind, bounds, active| WindowFacts { kind, bounds: rect(bounds), active, ..APP };
    let keyboard = window(WindowKind::Keyboard, "0,1600,1080,2400", false);
    let typing = layout_under(&[window(WindowKind::Other, "0,0,1080,80", false), keyboard], sketch);
    assert_eq!(
        [1, 2, 3].map(|view| typing.touch_point(view)),
        [Ok((50, 1550)), Err(Blocked::Keyboard), Err(Blocked::Window(0))]
    );
    assert_eq!((hidden(&typing), typing.area_beside_keyboard()), (vec![2], rect("0,0,1080,1600")));

    let dialog = layout_under(&[window(WindowKind::Application, "200,900,900,1300", true)], sketch);
    assert_eq!(hidden(&dialog), [1, 2, 3]);
    let filter = layout_under(&[window(WindowKind::Other, "0,0,1080,2400", false)], sketch);
    assert_eq!(filter.touch_point(2), Ok((50, 1850)));
}
