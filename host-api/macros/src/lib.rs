//! The `#[tool]` attribute and its kin. Use them through `tapgate-host-api`.

use proc_macro::TokenStream;
use proc_macro2::{Span, TokenStream as Tokens};
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::punctuated::Punctuated;
use syn::{
    Error, Expr, ExprLit, FnArg, Ident, ItemFn, Lit, LitStr, Meta, Token, parenthesized, parse_macro_input,
};

const USAGE: &str =
    "write it as #[tool(read | write, uses(screen, …), timeout_ms = 30000, unlisted, ask | deny)]";

/// Makes a function `fn(&Phone, Arguments) -> Result<Reply>` a tool, to be named in `pack!`.
///
/// The tool takes its name from the function, its description from the doc comment, and its schema from
/// the argument type, which may be left out.
///
/// - `read` or `write`: its effect. A `read` tool can never write.
/// - `uses(…)`: the capabilities that it may call. Three name what they reach:
///   `settings("system/font_scale")`, `files("/sdcard/Download")`, `command("dumpsys meminfo {package}")`.
/// - `timeout_ms = N`: its time limit.
/// - `unlisted`: reached through `call_tool`, and left out of the default tool list.
/// - `lists = "label, count"`: the optional parameters that the default list shows. The rest still work.
/// - `keywords = "click, long press"`: other words and phrases by which `list_tools` finds it.
/// - `ask` or `deny`: its rule until the owner sets one.
#[proc_macro_attribute]
pub fn tool(attribute: TokenStream, item: TokenStream) -> TokenStream {
    export(Options::default(), attribute, item)
}

/// As [`macro@tool`], for an MCP prompt. It only reads, and its arguments are strings.
#[proc_macro_attribute]
pub fn prompt(attribute: TokenStream, item: TokenStream) -> TokenStream {
    export(Options::reading(), attribute, item)
}

/// As [`macro@tool`], for an MCP resource: `#[resource(uri = "mypack://notes/{name}", mime_type = "text/plain")]`.
/// It only reads, and its arguments are the variables of its URI.
#[proc_macro_attribute]
pub fn resource(attribute: TokenStream, item: TokenStream) -> TokenStream {
    export(Options::reading(), attribute, item)
}

/// As [`macro@tool`], for the function that is told of every action. It only reads, and needs `uses(observe)`.
/// With `watched_reads = "wait_for"`, it is also told of each successful call of those read tools.
#[proc_macro_attribute]
pub fn observer(attribute: TokenStream, item: TokenStream) -> TokenStream {
    export(Options::reading(), attribute, item)
}

fn export(mut options: Options, attribute: TokenStream, item: TokenStream) -> TokenStream {
    let parser = syn::meta::parser(|meta| options.parse(&meta));
    parse_macro_input!(attribute with parser);
    let function = parse_macro_input!(item as ItemFn);
    expand(options, &function).unwrap_or_else(Error::into_compile_error).into()
}

#[derive(Default)]
struct Options {
    effect: Option<Ident>,
    /// Statements that fill in the manifest's `entry`.
    settings: Vec<Tokens>,
}

impl Options {
    fn reading() -> Self {
        Self { effect: Some(Ident::new("Read", Span::call_site())), settings: Vec::new() }
    }

    fn parse(&mut self, meta: &ParseNestedMeta) -> syn::Result<()> {
        let manifest = quote!(::tapgate_host_api::manifest);
        let word = meta.path.require_ident()?;
        let setting = match word.to_string().as_str() {
            "read" | "write" if self.effect.is_none() => {
                self.effect = Some(variant(word));
                return Ok(());
            }
            "uses" => return meta.parse_nested_meta(|capability| self.parse_capability(&capability)),
            "ask" | "deny" => {
                let verdict = variant(word);
                quote!(entry.default_rule = #manifest::Verdict::#verdict;)
            }
            "timeout_ms" => {
                let limit: Expr = meta.value()?.parse()?;
                quote!(entry.timeout_ms = #limit;)
            }
            "uri" | "mime_type" => {
                let text: LitStr = meta.value()?.parse()?;
                quote!(entry.#word = Some(#text.into());)
            }
            "unlisted" => quote!(entry.unlisted = true;),
            "lists" => {
                let names = comma_separated(meta)?;
                quote!(entry.listed_parameters = Some(#names);)
            }
            "keywords" | "watched_reads" => {
                let phrases = comma_separated(meta)?;
                quote!(entry.#word = #phrases;)
            }
            _ => return Err(meta.error(USAGE)),
        };
        self.settings.push(setting);
        Ok(())
    }

    fn parse_capability(&mut self, meta: &ParseNestedMeta) -> syn::Result<()> {
        let name = variant(meta.path.require_ident()?);
        let capability = quote!(::tapgate_host_api::manifest::Capability::#name);
        self.settings.push(quote!(entry.uses.push(#capability);));
        if meta.input.peek(syn::token::Paren) {
            let inside;
            parenthesized!(inside in meta.input);
            // A constant may stand for several, as `..KEYS`.
            for scope in Punctuated::<Expr, Token![,]>::parse_terminated(&inside)? {
                let several = match scope {
                    Expr::Range(syn::ExprRange { start: None, end: Some(several), .. }) => quote!(#several),
                    one => quote!([#one]),
                };
                self.settings.push(quote!(entry.scopes.entry(#capability).or_default().extend(#several.into_iter().map(|scope| scope.to_string()));));
            }
        }
        Ok(())
    }
}

/// The value of `name = "a, b"`, as an expression of type `Vec<String>`.
fn comma_separated(meta: &ParseNestedMeta) -> syn::Result<Tokens> {
    let text = meta.value()?.parse::<LitStr>()?.value();
    let items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
    Ok(quote!(vec![#(#items.into()),*]))
}

fn expand(Options { effect, settings }: Options, function: &ItemFn) -> syn::Result<Tokens> {
    let api = quote!(::tapgate_host_api);
    let name = &function.sig.ident;
    let effect = effect.ok_or_else(|| Error::new(Span::call_site(), format!("no effect: {USAGE}")))?;
    let description = description(function)?;
    let (arguments, call) = match function.sig.inputs.iter().collect::<Vec<_>>()[..] {
        [_] => (quote!(#api::NoArguments), quote!({ let _ = arguments; #name(phone) })),
        [_, FnArg::Typed(typed)] => {
            let arguments = &typed.ty;
            (quote!(#arguments), quote!(#name(phone, arguments)))
        }
        _ => {
            return Err(Error::new_spanned(
                &function.sig,
                "it must take `&Phone` and at most one argument struct",
            ));
        }
    };
    let name_text = name.to_string();
    Ok(quote! {
        #function

        // A braced struct lives among the types, so `pack!` reaches it by the function's own path.
        #[doc(hidden)]
        #[allow(non_camel_case_types, reason = "named after its function")]
        pub(crate) struct #name {}

        impl #name {
            pub(crate) const EXPORT: #api::Export = #api::Export {
                name: #name_text,
                describe: || {
                    let mut entry = #api::manifest::Entry {
                        name: #name_text.into(),
                        description: #description.into(),
                        effect: #api::manifest::Effect::#effect,
                        ..Default::default()
                    };
                    entry.input_schema = #api::schema::of::<#arguments>();
                    #(#settings)*
                    entry
                },
                run: |phone, json| {
                    let arguments: #arguments = #api::parse_arguments(json)?;
                    #call
                },
            };
        }
    })
}

fn description(function: &ItemFn) -> syn::Result<String> {
    let lines: Vec<String> = function
        .attrs
        .iter()
        .filter_map(|attribute| match &attribute.meta {
            Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
                Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
                _ => None,
            },
            _ => None,
        })
        .collect();
    if lines.is_empty() {
        return Err(Error::new_spanned(
            &function.sig,
            "add a doc comment: it is the description that clients see",
        ));
    }
    Ok(lines.join(" "))
}

/// `screen` as `Screen`, at the same place, so that the compiler points at a misspelling.
fn variant(word: &Ident) -> Ident {
    let mut name = word.to_string();
    if let Some(first) = name.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    Ident::new(&name, word.span())
}
