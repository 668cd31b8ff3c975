//! The `#[tool]` attribute. Use it through `tapgate-host-api`.

use proc_macro::TokenStream;
use proc_macro2::Span;
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::{Error, Expr, ExprLit, FnArg, Ident, ItemFn, Lit, LitInt, Meta, parse_macro_input};

const USAGE: &str = "write it as #[tool(read | write, uses(screen, …), timeout_ms = 30000, unlisted)]";

/// Makes a function `fn(&Phone, Arguments) -> Result<Reply>` a tool, to be named in `pack!`.
///
/// The tool takes its name from the function, its description from the doc comment, and its schema from
/// the argument type, which may be left out.
///
/// - `read` or `write`: its effect. A `read` tool can never write.
/// - `uses(…)`: the capabilities that it may call.
/// - `timeout_ms = N`: its time limit.
/// - `unlisted`: reached through `call_tool`, and left out of the default tool list.
#[proc_macro_attribute]
pub fn tool(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let mut options = Options::default();
    let parser = syn::meta::parser(|meta| options.parse(&meta));
    parse_macro_input!(attribute with parser);
    let function = parse_macro_input!(item as ItemFn);
    expand(options, &function).unwrap_or_else(Error::into_compile_error).into()
}

#[derive(Default)]
struct Options {
    effect: Option<Ident>,
    uses: Vec<Ident>,
    timeout_ms: Option<LitInt>,
    unlisted: bool,
}

impl Options {
    fn parse(&mut self, meta: &ParseNestedMeta) -> syn::Result<()> {
        let word = meta.path.require_ident()?;
        match word.to_string().as_str() {
            "read" | "write" if self.effect.is_none() => self.effect = Some(variant(word)),
            "uses" => meta.parse_nested_meta(|capability| {
                self.uses.push(variant(capability.path.require_ident()?));
                Ok(())
            })?,
            "timeout_ms" => self.timeout_ms = Some(meta.value()?.parse()?),
            "unlisted" => self.unlisted = true,
            _ => return Err(meta.error(USAGE)),
        }
        Ok(())
    }
}

fn expand(options: Options, function: &ItemFn) -> syn::Result<proc_macro2::TokenStream> {
    let Options { effect, uses, timeout_ms, unlisted } = options;
    let api = quote!(::tapgate_host_api);
    let name = &function.sig.ident;
    let effect = effect.ok_or_else(|| Error::new(Span::call_site(), format!("no effect: {USAGE}")))?;
    let description = description(function)?;
    let timeout_ms = timeout_ms.map_or(quote!(#api::manifest::DEFAULT_TIMEOUT_MS), |limit| quote!(#limit));
    let (arguments, call) = match function.sig.inputs.iter().collect::<Vec<_>>()[..] {
        [_] => (quote!(#api::NoArguments), quote!({ let _ = arguments; #name(phone) })),
        [_, FnArg::Typed(typed)] => {
            let arguments = &typed.ty;
            (quote!(#arguments), quote!(#name(phone, arguments)))
        }
        _ => return Err(Error::new_spanned(&function.sig, "a tool takes `&Phone` and one argument struct")),
    };
    let name_text = name.to_string();
    Ok(quote! {
        #function

        // A braced struct lives among the types, so `pack!` reaches it by the function's own path.
        #[doc(hidden)]
        #[allow(non_camel_case_types, reason = "named after its function")]
        pub(crate) struct #name {}

        impl #name {
            pub(crate) const TOOL: #api::Tool = #api::Tool {
                name: #name_text,
                describe: || #api::manifest::ToolManifest {
                    name: #name_text.into(),
                    description: #description.into(),
                    effect: #api::manifest::Effect::#effect,
                    uses: vec![#(#api::manifest::Capability::#uses),*],
                    timeout_ms: #timeout_ms,
                    unlisted: #unlisted,
                    input_schema: #api::schema::of::<#arguments>(),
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
        return Err(Error::new_spanned(&function.sig, "add a doc comment: it is the tool's description"));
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
