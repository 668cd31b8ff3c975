;; The smallest pack with a tool, for tests that have no compiler.
(component
  (core module $code
    (memory (export "memory") 1)
    ;; At 0, a reply whose one piece of content is at 32. At 128, the manifest's place and length.
    (data (i32.const 0) "\20\00\00\00\01\00\00\00")
    (data (i32.const 32) "\00\00\00\00\a0\00\00\00\06\00\00\00")
    (data (i32.const 128) "\00\01\00\00\6e\00\00\00")
    (data (i32.const 160) "Hello.")
    (data (i32.const 256) "{\"name\":\"greeter\",\"version\":\"1.0.0\",\"description\":\"Greets\","
      "\"tools\":[{\"name\":\"hello\",\"description\":\"Say hi.\"}]}")
    (func (export "realloc") (param i32 i32 i32 i32) (result i32) i32.const 1024)
    (func (export "describe") (result i32) i32.const 128)
    (func (export "call") (param i32 i32 i32 i32) (result i32) i32.const 0))
  (core instance $code (instantiate $code))
  (alias core export $code "memory" (core memory $memory))
  (type $media (record (field "mime-type" string) (field "data" (list u8))))
  (type $link (record (field "uri" string) (field "name" string)
    (field "description" (option string)) (field "mime-type" (option string))))
  (type $text (record (field "uri" string) (field "mime-type" (option string)) (field "text" string)))
  (type $binary (record (field "uri" string) (field "mime-type" (option string)) (field "data" (list u8))))
  (type $content (variant (case "text" string) (case "image" $media) (case "audio" $media)
    (case "link" $link) (case "text-resource" $text) (case "binary-resource" $binary)))
  (type $reply (record (field "content" (list $content)) (field "structured" (option string))
    (field "is-error" bool)))
  (func $describe (result string) (canon lift (core func $code "describe") (memory $memory)))
  (func $call (param "name" string) (param "arguments" string) (result $reply)
    (canon lift (core func $code "call") (memory $memory) (realloc (core func $code "realloc"))))
  (instance $provider
    (export "media" (type $media)) (export "link" (type $link)) (export "text" (type $text))
    (export "binary" (type $binary)) (export "content" (type $content)) (export "reply" (type $reply))
    (export "describe" (func $describe)) (export "call" (func $call)))
  (export "tapgate:host/provider@0.1.0" (instance $provider)))
