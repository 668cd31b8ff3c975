//! The tests' packs, as bytes.

use serde_json::Value;

/// The pack of `puppet/`, with this manifest.
pub fn puppet(manifest: &Value) -> Vec<u8> {
    super::patching::with_manifest(include_bytes!("puppet.wasm"), &manifest.to_string()).unwrap()
}

/// A pack that compiles at once. Its tools answer `ran`.
pub fn plain(manifest: &Value) -> Vec<u8> {
    Handwritten::default().with(manifest)
}

/// WebAssembly text to put into [`plain`].
#[derive(Default)]
pub struct Handwritten<'a> {
    /// In the component, before the module. A core function `$import` of no arguments is given to the module.
    pub component: &'a str,
    pub module: &'a str,
    /// Runs first in `describe`. The manifest is at 4096.
    pub describe: &'a str,
    /// Runs first in `call`, where `$name` is the length of the tool's name. The length of the answer is at 72.
    pub call: &'a str,
}

impl Handwritten<'_> {
    pub fn with(&self, manifest: &Value) -> Vec<u8> {
        let Self { component, module, describe, call } = self;
        let manifest = manifest.to_string();
        let (length, bytes) =
            (manifest.len(), manifest.bytes().map(|byte| format!("\\{byte:02x}")).collect::<String>());
        let imports = if module.contains("(import") {
            r#"(with "host" (instance (export "import" (func $import))))"#
        } else {
            ""
        };
        let text = format!(
            r#"(component
              {component}
              (core module $module
                {module}
                (memory (export "memory") 4)
                (data (i32.const 16) "\40\00\00\00\01")
                (data (i32.const 68) "\80\00\00\00\03")
                (data (i32.const 128) "ran")
                (data (i32.const 4096) "{bytes}")
                (func (export "realloc") (param i32 i32 i32 i32) (result i32) (i32.const 1024))
                (func (export "describe") (result i32)
                  {describe}
                  (i32.store (i32.const 0) (i32.const 4096))
                  (i32.store (i32.const 4) (i32.const {length}))
                  (i32.const 0))
                (func (export "call") (param i32) (param $name i32) (param i32 i32) (result i32) {call} (i32.const 16)))
              (core instance $core (instantiate $module {imports}))
              (alias core export $core "memory" (core memory $memory))
              (alias core export $core "realloc" (core func $realloc))
              (type $m (record (field "mime-type" string) (field "data" (list u8))))
              (export $media "media" (type $m))
              (type $l (record (field "uri" string) (field "name" string)
                (field "description" (option string)) (field "mime-type" (option string))))
              (export $link "link" (type $l))
              (type $t (record (field "uri" string) (field "mime-type" (option string)) (field "text" string)))
              (export $text "text-resource" (type $t))
              (type $b (record (field "uri" string) (field "mime-type" (option string)) (field "data" (list u8))))
              (export $binary "binary-resource" (type $b))
              (type $c (variant (case "text" string) (case "image" $media) (case "audio" $media) (case "link" $link)
                (case "text-resource" $text) (case "binary-resource" $binary)))
              (export $content "content" (type $c))
              (type $r (record (field "content" (list $content)) (field "structured" (option string)) (field "is-error" bool)))
              (export $reply "reply" (type $r))
              (func $describe (result string) (canon lift (core func $core "describe") (memory $memory)))
              (func $call (param "name" string) (param "arguments" string) (result $reply)
                (canon lift (core func $core "call") (memory $memory) (realloc $realloc)))
              (instance $provider (export "describe" (func $describe)) (export "call" (func $call)))
              (export "tapgate:host/provider@0.1.0" (instance $provider)))"#
        );
        wat::parse_str(text).unwrap()
    }
}
