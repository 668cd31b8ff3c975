//! Where a finger has to land to reach a node.

use crate::{Error, Point, Rect, Result, Screen, Traits};

/// Fractions across and down to try, from the middle outwards.
const SPOTS: [f64; 5] = [0.5, 0.25, 0.75, 0.08, 0.92];

impl Screen {
    /// A point on the node that no other control is in the way of, if there is one, else its middle.
    pub fn touch_point(&self, node: usize) -> Result<Point> {
        let area = self.reachable_area(node)?;
        let window = self.nodes()[node].window;
        let in_the_way = |(place, other): (usize, &crate::Node)| {
            let above = other.window < window || (other.window == window && place > node);
            (above && other.has(Traits::CLICKABLE) && self.shows(place)).then_some(other.bounds)
        };
        let obstacles: Vec<Rect> = self.nodes().iter().enumerate().filter_map(in_the_way).collect();
        let spots = SPOTS.iter().flat_map(|down| SPOTS.iter().map(|across| area.at(*across, *down)));
        let mut free = spots.filter(|spot| !obstacles.iter().any(|obstacle| obstacle.contains(*spot)));
        Ok(free.next().unwrap_or(area.center()))
    }

    /// The part of the node that is on the display and above the keyboard.
    pub fn reachable_area(&self, node: usize) -> Result<Rect> {
        let mut area = self.nodes()[node].bounds.intersection(self.display().bounds());
        if area.area() == 0 {
            return Err(Error::failed(format!(
                "{} is off the screen. Use `scroll_to` first.",
                self.name(node)
            )));
        }
        if let Some(keys) = self.keys_over(node).filter(|keys| keys.intersection(area).area() > 0) {
            area.bottom = keys.top;
        }
        if area.area() == 0 {
            return Err(Error::failed(format!(
                "{} is under the keyboard. Hide that with `press_key {{key: \"back\"}}` first.",
                self.name(node)
            )));
        }
        Ok(area)
    }

    /// A keyboard's window may claim the whole screen, so its keys count where it lists any.
    fn keys_over(&self, node: usize) -> Option<Rect> {
        let (place, window) =
            self.keyboard().filter(|(place, _)| *place < self.nodes()[node].window as usize)?;
        let keys =
            self.nodes().iter().filter(|key| key.window as usize == place && key.labels().next().is_some());
        let docked = window.bounds.top > self.display().bounds().at(0.0, 0.25).y;
        let top = keys.map(|key| key.bounds.top).min().or(docked.then_some(window.bounds.top))?;
        Some(Rect { top, ..window.bounds })
    }
}

#[cfg(test)]
mod tests {
    use crate::host::screen::{Window, WindowKind};
    use crate::testing::{screen, snapshot};
    use crate::{Point, Rect, Screen};

    #[test]
    fn a_row_is_tapped_beside_the_button_in_its_middle() {
        let screen =
            screen("LinearLayout clickable at=0,0,1000,200\n Button clickable text=Buy at=400,0,600,200");
        assert_eq!(screen.touch_point(0), Ok(Point { x: 250, y: 100 }));
        assert_eq!(screen.touch_point(1), Ok(Point { x: 500, y: 100 }));
    }

    #[test]
    fn the_keyboard_is_never_tapped_in_place_of_what_it_covers() {
        let mut snapshot = snapshot(
            "Button clickable text=Half at=0,1500,100,1700\nButton clickable text=Under at=0,1800,100,1900",
        );
        let bounds = Rect { left: 0, top: 1600, right: 1080, bottom: 2400 };
        let keyboard =
            Window { kind: WindowKind::Keyboard, bounds, active: false, ..snapshot.windows[0].clone() };
        snapshot.windows.insert(0, keyboard);
        snapshot.nodes.iter_mut().for_each(|node| node.window = 1);
        let screen = Screen::new(snapshot);
        assert_eq!(screen.touch_point(0), Ok(Point { x: 50, y: 1550 }));
        assert!(screen.touch_point(1).unwrap_err().message.contains("under the keyboard"));
    }
}
