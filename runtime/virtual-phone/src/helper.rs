//! The phone's side of `docs/helper-protocol.md`.

use std::error::Error;
use std::io;
use std::time::Duration;

use bytes::{Buf, BufMut, Bytes, BytesMut};
use embedded_graphics::prelude::{Point, Size};
use embedded_graphics::primitives::Rectangle;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use crate::adb::{Stdin, Stdout};
use crate::model::{App, Model, SCREEN, Ui, Widget, can_type, edges};
use crate::phone::State;
use crate::{Fault, VirtualPhone, costs, picture};

const KILLED: u8 = 137;

const DISPLAY: u8 = 1;
const FOREGROUND: u8 = 2;
const TREE: u8 = 3;
const PICTURE: u8 = 4;
const WAIT: u8 = 5;
const TOUCH: u8 = 6;
const KEYS: u8 = 7;
const FIELD: u8 = 8;
const SET_TEXT: u8 = 9;
const TYPE: u8 = 10;
const CLIPBOARD: u8 = 11;
const SET_CLIPBOARD: u8 = 12;
const LABELS: u8 = 13;
const SET_PROGRESS: u8 = 14;

const DONE: u8 = 0;
const FAILED: u8 = 1;
const ASLEEP: u8 = 2;
const FROZEN: u8 = 3;
const UNABLE: u8 = 4;

/// The flag of a node whose state and error follow.
const HAS_ERROR: u32 = 0x40000;

/// No screen here has a slider.
const NOTHING_ADJUSTABLE: u8 = 1;

/// A started helper. Dropping it frees the automation slot.
pub struct Process<'a> {
    pub phone: &'a VirtualPhone,
    pub id: u32,
}

impl Process<'_> {
    /// Answers requests until stdin closes or the helper is killed, and gives the exit status.
    pub async fn serve(self, stdin: Stdin, stdout: &mut Stdout) -> io::Result<u8> {
        stdout.write(b"\0TAPGATE").await?;
        tokio::select! {
            biased;
            () = self.phone.until(|state| state.helper != Some(self.id)) => Ok(KILLED),
            status = self.answer_all(stdin, stdout) => status,
        }
    }

    async fn answer_all(&self, mut stdin: Stdin, stdout: &mut Stdout) -> io::Result<u8> {
        let mut received = BytesMut::new();
        let mut waits = JoinSet::new();
        loop {
            tokio::select! {
                data = stdin.recv() => match data {
                    Some(data) => received.extend_from_slice(&data),
                    None => return Ok(0),
                },
                Some(reply) = waits.join_next() => {
                    self.until_answering().await;
                    let reply: Vec<u8> = reply?;
                    stdout.write(&reply).await?;
                }
            }
            while let Some((id, operation, mut body)) = next_request(&mut received)? {
                self.until_answering().await;
                if operation == WAIT {
                    let phone = self.phone.clone();
                    waits.spawn(async move { frame(id, wait(&phone, body).await) });
                    continue;
                }
                if operation == KEYS && self.phone.read(|state| state.faults.contains(&Fault::KeysStall)) {
                    continue;
                }
                if self.phone.read(|state| state.has_costs) {
                    if matches!(operation, TREE | PICTURE) {
                        let phone = self.phone.clone();
                        waits.spawn(async move { frame(id, read_slowly(&phone, operation, body).await) });
                        continue;
                    }
                    if let Ok(cost) = cost_of_input(operation, body.clone())
                        && !cost.is_zero()
                    {
                        sleep(cost).await;
                    }
                }
                let step = |state: &mut State| perform(state, operation, &mut body);
                let reply = self.phone.update(|state| state.step(Duration::ZERO, step));
                let was_input = matches!(operation, TOUCH | KEYS | SET_TEXT | TYPE);
                if was_input && self.phone.update(|state| state.faults.remove(&Fault::HelperDiesAfterInput)) {
                    return Ok(KILLED);
                }
                if was_input && self.phone.update(|state| state.faults.remove(&Fault::AppFreezesAfterInput)) {
                    self.phone.freeze();
                }
                stdout.write(&frame(id, reply)).await?;
            }
        }
    }

    async fn until_answering(&self) {
        let silencing = [Fault::Hung, Fault::HelperHangs];
        self.phone.until(|state| !silencing.iter().any(|fault| state.faults.contains(fault))).await;
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        self.phone.update(|state| state.helper.take_if(|id| *id == self.id));
    }
}

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

fn next_request(received: &mut BytesMut) -> io::Result<Option<(u32, u8, Bytes)>> {
    let Some(length) = received.first_chunk().map(|length| u32::from_be_bytes(*length) as usize) else {
        return Ok(None);
    };
    if received.len() - 4 < length {
        return Ok(None);
    }
    received.advance(4);
    let mut request = received.split_to(length).freeze();
    Ok(Some((request.try_get_u32()?, request.try_get_u8()?, request)))
}

/// A reply is its status and then its body.
fn frame(id: u32, reply: Fallible<Vec<u8>>) -> Vec<u8> {
    let reply = reply.unwrap_or_else(|error| {
        let mut reply = vec![FAILED];
        put_bytes(&mut reply, format!("java.lang.IllegalArgumentException: {error}"));
        reply
    });
    [&(reply.len() as u32 + 4).to_be_bytes()[..], &id.to_be_bytes(), &reply].concat()
}

async fn wait(phone: &VirtualPhone, mut body: Bytes) -> Fallible<Vec<u8>> {
    let (since, limit) = (body.try_get_u64()?, Duration::from_millis(body.try_get_u32()?.into()));
    let end = Instant::now() + limit;
    loop {
        let next = phone.update(|state| state.model.deadline()).map_or(end, |next| end.min(next.into()));
        tokio::select! {
            () = phone.until(|state| state.changes != since) => break,
            () = sleep_until(next) => if next == end { break },
        }
    }
    let mut reply = vec![DONE];
    reply.put_u64(phone.read(|state| state.changes));
    Ok(reply)
}

/// A tree is of the moment when it ends. A picture is drawn first, so that drawing it adds nothing to its cost.
async fn read_slowly(phone: &VirtualPhone, operation: u8, mut body: Bytes) -> Fallible<Vec<u8>> {
    let end = Instant::now() + if operation == TREE { costs::HELPER_TREE } else { costs::HELPER_FRAME };
    if operation == TREE {
        sleep_until(end).await;
    }
    let reply = phone.update(|state| perform(state, operation, &mut body));
    if Instant::now() < end {
        sleep_until(end).await;
    }
    reply
}

fn cost_of_input(operation: u8, mut body: Bytes) -> Fallible<Duration> {
    if matches!(operation, TOUCH | KEYS | TYPE) {
        let _only_awake = body.try_get_u8()?;
    }
    let (inputs, held) = match operation {
        TOUCH => (1, get_list(&mut body, get_motion)?.last().map(|motion| motion.0)),
        KEYS => {
            let keys = get_list(&mut body, get_key)?;
            (keys.iter().filter(|key| key.1.is_some()).count(), keys.last().map(|key| key.0))
        }
        TYPE => (get_string(&mut body)?.len(), None),
        SET_TEXT => (1, None),
        _ => (0, None),
    };
    Ok(costs::HELPER_INPUT * inputs as u32 + held.unwrap_or_default())
}

fn perform(state: &mut State, operation: u8, body: &mut Bytes) -> Fallible<Vec<u8>> {
    let State { model, changes, faults, helper, last_reader, .. } = state;
    if matches!(operation, TOUCH | KEYS | TYPE | SET_PROGRESS) && body.try_get_u8()? != 0 && !model.ui.awake {
        return Ok(vec![ASLEEP]);
    }
    if matches!(operation, FIELD | SET_TEXT | SET_PROGRESS) && model.is_frozen() {
        return Ok(vec![FROZEN]);
    }
    if matches!(operation, TOUCH | KEYS | TYPE) && faults.contains(&Fault::NoInjection) {
        let mut reply = vec![UNABLE];
        put_bytes(&mut reply, "java.lang.NoSuchMethodError: injectInputEvent");
        return Ok(reply);
    }
    let mut reply = vec![DONE];
    match operation {
        DISPLAY => put_display(&mut reply, &model.ui),
        FOREGROUND => put_bytes(
            &mut reply,
            if model.ui.awake && !model.is_frozen() { model.shown().package() } else { "" },
        ),
        TREE => {
            reply.put_u64(*changes);
            put_display(&mut reply, &model.ui);
            let is_first = std::mem::replace(last_reader, *helper) != *helper;
            put_tree(&mut reply, model, is_first && faults.contains(&Fault::BlankFirstTree));
        }
        PICTURE => put_picture(&mut reply, model.shown(), body)?,
        TOUCH => touch(model, body)?,
        KEYS => keys(model, body)?,
        FIELD => put_field(&mut reply, &model.ui),
        SET_TEXT => reply.put_u8(model.set_text(&get_string(body)?, body.try_get_u32()? as usize).into()),
        TYPE => {
            let text = get_string(body)?;
            if can_type(&text) {
                model.type_text(&text);
            }
            reply.put_u8(can_type(&text).into());
        }
        CLIPBOARD => put_bytes(&mut reply, &model.clipboard),
        SET_CLIPBOARD => model.set_clipboard(get_string(body)?),
        LABELS => {
            let packages = get_list(body, get_string)?;
            let label = |package: &String| App::with_package(package).map_or("", App::label);
            put_strings(&mut reply, &packages.iter().map(label).collect::<Vec<_>>());
        }
        SET_PROGRESS => reply.put_u8(NOTHING_ADJUSTABLE),
        _ => return Err(format!("unknown operation {operation}").into()),
    }
    Ok(reply)
}

fn touch(model: &mut Model, body: &mut Bytes) -> Fallible<()> {
    for (time, action, pointers) in get_list(body, get_motion)? {
        if !model.motion(time, action, &pointers) {
            return Err(format!("motion {action:#x} does not fit the fingers that are down").into());
        }
    }
    Ok(())
}

fn keys(model: &mut Model, body: &mut Bytes) -> Fallible<()> {
    for (code, meta) in get_list(body, get_key)?.into_iter().filter_map(|key| key.1) {
        model.key(code, meta);
    }
    Ok(())
}

fn put_display(reply: &mut Vec<u8>, ui: &Ui) {
    reply.put_u32(ui.screen().size.width);
    reply.put_u32(ui.screen().size.height);
    reply.put_slice(&[0, ui.awake.into(), ui.locked.into()]);
}

fn put_tree(reply: &mut Vec<u8>, model: &Model, is_blank: bool) {
    let ui = model.shown();
    let mut table = vec![String::new()];
    let mut put_places = |encoded: &mut Vec<u8>, strings: &[&str]| {
        for &string in strings {
            let place = table.iter().position(|known| known == string).unwrap_or_else(|| {
                table.push(string.to_owned());
                table.len() - 1
            });
            encoded.put_u32(place as u32);
        }
    };
    let mut windows = ui.windows();
    let mut is_frozen = false;
    for window in &mut windows {
        if model.frozen.as_deref() == Some(&window.package) {
            // Only a root names its package.
            (window.package, window.nodes, is_frozen) = (Default::default(), Vec::new(), true);
        } else if is_blank && window.active {
            window.nodes.truncate(1);
        }
    }
    let mut encoded = Vec::new();
    encoded.put_u32(windows.len() as u32);
    for window in &windows {
        let kind = if window.is_system() { 3 } else { 1 + u8::from(window.is_keyboard()) };
        encoded.put_slice(&[kind, window.active.into()]);
        put_rectangle(&mut encoded, window.bounds);
        put_places(&mut encoded, &[&window.package, &window.title]);
        encoded.put_u32(window.nodes.len() as u32);
        for node in &window.nodes {
            let view = &node.view;
            encoded.put_i32(node.parent.map_or(-1, |parent| parent as i32));
            encoded.put_u32(u32::from(view.flags()) | if view.error.is_empty() { 0 } else { HAS_ERROR });
            put_rectangle(&mut encoded, node.visible);
            encoded.put_u32(view.drawing_order);
            put_places(
                &mut encoded,
                &[view.class(), &window.id_of(view), &view.text, &view.description, view.hint()],
            );
            if !view.error.is_empty() {
                put_places(&mut encoded, &["", view.error]);
            }
        }
    }
    put_strings(reply, &table);
    reply.put_slice(&encoded);
    reply.put_u8(is_frozen.into());
    put_bytes(reply, "");
    put_strings(reply, &ui.recent_toasts());
}

fn put_picture(reply: &mut Vec<u8>, ui: &Ui, body: &mut Bytes) -> Fallible<()> {
    let corners = (get_point(body)?, get_point(body)?);
    let (longest, quality) = (body.try_get_u32()?, body.try_get_u8()?);
    let inside =
        |corner: Point| corner.component_max(Point::zero()).component_min(Point::zero() + ui.screen().size);
    let crop = match corners {
        _ if corners == Default::default() => ui.screen(),
        (start, end) => {
            let span = (inside(end) - inside(start)).component_max(Point::zero());
            Rectangle::new(inside(start), Size::new(span.x as u32, span.y as u32))
        }
    };
    if crop.is_zero_sized() || longest == 0 {
        return Err("width and height must be > 0".into());
    }
    let scale = (f64::from(longest) / f64::from(crop.size.width.max(crop.size.height))).min(1.0);
    let side = |side: u32| ((f64::from(side) * scale).round() as u16).max(1);
    let (width, height) = (side(crop.size.width), side(crop.size.height));
    let pixels = picture::draw(ui, crop, Size::new(width.into(), height.into()));
    let mut jpeg = Vec::new();
    jpeg_encoder::Encoder::new(&mut jpeg, quality).encode(
        &pixels,
        width,
        height,
        jpeg_encoder::ColorType::Rgba,
    )?;
    put_display(reply, ui);
    reply.put_u32(width.into());
    reply.put_u32(height.into());
    put_bytes(reply, jpeg);
    Ok(())
}

fn put_field(reply: &mut Vec<u8>, ui: &Ui) {
    let focused = ui.focused_field().map(|field| (field, field.view(SCREEN, true)));
    reply.put_slice(&[ui.awake.into(), focused.is_some().into()]);
    if let Some((field, view)) = focused {
        reply.put_u16(view.flags());
        put_bytes(reply, &view.text);
        // Android reports no selection while the hint shows.
        let none = matches!(view.widget, Widget::Field { empty: true, .. });
        for end in [field.selection.start, field.selection.end] {
            reply.put_i32(if none { -1 } else { field.text[..end].encode_utf16().count() as i32 });
        }
    }
}

fn put_rectangle(reply: &mut Vec<u8>, rectangle: Rectangle) {
    edges(rectangle).into_iter().for_each(|edge| reply.put_i32(edge));
}

fn put_bytes(reply: &mut Vec<u8>, bytes: impl AsRef<[u8]>) {
    reply.put_u32(bytes.as_ref().len() as u32);
    reply.put_slice(bytes.as_ref());
}

fn put_strings(reply: &mut Vec<u8>, strings: &[impl AsRef<[u8]>]) {
    reply.put_u32(strings.len() as u32);
    strings.iter().for_each(|string| put_bytes(reply, string));
}

/// Its time, its action and its pointers.
type Motion = (Duration, u32, Vec<(u8, Point)>);

fn get_motion(body: &mut Bytes) -> Fallible<Motion> {
    let (time, action) = (Duration::from_millis(body.try_get_u32()?.into()), body.try_get_u32()?);
    Ok((time, action, get_list(body, |body| Ok((body.try_get_u8()?, get_point(body)?)))?))
}

/// Its time, and its code and meta state if it begins a press.
fn get_key(body: &mut Bytes) -> Fallible<(Duration, Option<(u32, u32)>)> {
    let (time, action, code) = (body.try_get_u32()?, body.try_get_u8()?, body.try_get_u32()?);
    let (repeat, meta, _flags) = (body.try_get_u32()?, body.try_get_u32()?, body.try_get_u32()?);
    Ok((Duration::from_millis(time.into()), (action == 0 && repeat == 0).then_some((code, meta))))
}

fn get_point(body: &mut Bytes) -> Fallible<Point> {
    Ok(Point::new(body.try_get_i32()?, body.try_get_i32()?))
}

fn get_string(body: &mut Bytes) -> Fallible<String> {
    let length = body.try_get_u32()? as usize;
    let string = str::from_utf8(body.get(..length).ok_or("the string is cut short")?)?.to_owned();
    body.advance(length);
    Ok(string)
}

fn get_list<T>(body: &mut Bytes, get: impl Fn(&mut Bytes) -> Fallible<T>) -> Fallible<Vec<T>> {
    (0..body.try_get_u32()?).map(|_| get(body)).collect()
}
