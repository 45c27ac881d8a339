//! The attributes that describe a function, a variable or a typedef.

use super::{Attribute, Attributed, Bearer};
use crate::pragmas::visibility_named;
use crate::prelude::*;
use rucc_options::{FunctionOptions, TlsModel};

const DEFAULT_PRIORITY: u16 = u16::MAX;

bitflags::bitflags! {
    /// What an attribute can describe.
    #[derive(Clone, Copy)]
    struct Subjects: u8 {
        const FUNCTION = 1;
        const STATIC = 2;
        const AUTOMATIC = 4;
        const OTHER = 8;
        /// A typedef, parameter or variable whose type is a function or a pointer to one.
        const CALLABLE = 16;
        const SYMBOL = Self::FUNCTION.bits() | Self::STATIC.bits();
        const SIGNATURE = Self::FUNCTION.bits() | Self::CALLABLE.bits();
    }
}

/// Where an attribute applies, and the flags that it sets.
fn meaning(item: &Attributed) -> (Subjects, DeclFlags) {
    use {Attribute::*, DeclFlags as Is, Subjects as On};
    match item.attribute {
        AlwaysInline => (On::FUNCTION, Is::ALWAYS_INLINE),
        Cold => (On::FUNCTION, Is::COLD),
        Hot => (On::FUNCTION, Is::HOT),
        Flatten => (On::FUNCTION, Is::FLATTEN),
        GnuInline => (On::FUNCTION, Is::GNU_INLINE),
        Leaf => (On::FUNCTION, Is::LEAF),
        Malloc if item.arguments.is_empty() => (On::FUNCTION, Is::MALLOC),
        Naked => (On::FUNCTION, Is::NAKED | Is::NOINLINE | Is::NOIPA),
        NoInline => (On::FUNCTION, Is::NOINLINE),
        NoIpa => (On::FUNCTION, Is::NOIPA | Is::NOINLINE),
        NoInstrumentFunction => (On::FUNCTION, Is::NO_INSTRUMENT),
        NoProfile => (On::FUNCTION, Is::NO_PROFILE),
        NoPlt => (On::FUNCTION, Is::NOPLT),
        NoStackProtector => (On::FUNCTION, Is::NO_STACK_PROTECTOR),
        StackProtect => (On::FUNCTION, Is::STACK_PROTECT),
        NoThrow => (On::FUNCTION, Is::NOTHROW),
        Pure => (On::FUNCTION, Is::PURE),
        ReturnsTwice => (On::FUNCTION, Is::RETURNS_TWICE),
        Ifunc => (On::FUNCTION, Is::IFUNC),
        Constructor | Destructor => (On::FUNCTION, Is::KEEP),
        Artificial | Error | Warning | Malloc | Optimize | Target => (On::FUNCTION, Is::empty()),
        NoReturn if item.is_standard => (On::FUNCTION, Is::NORETURN),
        WarnUnusedResult if item.is_standard => (On::FUNCTION, Is::NO_DISCARD),
        NoReturn => (On::SIGNATURE, Is::NORETURN),
        Const => (On::SIGNATURE, Is::CONST),
        ReturnsNonNull => (On::SIGNATURE, Is::RETURNS_NONNULL),
        WarnUnusedResult => (On::SIGNATURE, Is::NO_DISCARD),
        ForceAlignArgPointer => (On::SIGNATURE, Is::REALIGNS_STACK),
        Access | AllocAlign | AllocSize | AssumeAligned | Format | FormatArg | NonNull | Sentinel => {
            (On::SIGNATURE, Is::empty())
        }
        Weak => (On::SYMBOL, Is::WEAK),
        WeakRef => (On::SYMBOL, Is::WEAKREF | Is::WEAK),
        Retain => (On::SYMBOL, Is::RETAIN),
        Used => (On::SYMBOL | On::OTHER, Is::KEEP | Is::MAYBE_UNUSED),
        Alias | Section | Symver | Visibility => (On::SYMBOL, Is::empty()),
        Common => (On::STATIC, Is::COMMON),
        NoCommon => (On::STATIC, Is::NO_COMMON),
        TlsModel => (On::STATIC, Is::empty()),
        Cleanup => (On::AUTOMATIC, Is::MAYBE_UNUSED),
        Unused => (On::all(), Is::MAYBE_UNUSED),
        Deprecated | Unavailable => (On::all(), Is::WITHDRAWN),
        Fallthrough | Packed | GccStruct | MsStruct | ScalarStorageOrder | Unsupported => (On::empty(), Is::empty()),
        Aligned | Copy | Hint | MayAlias | Mode | MsAbi | SysvAbi | NonString | TransparentUnion | VectorSize => {
            (On::all(), Is::empty())
        }
    }
}

impl Parser<'_> {
    pub(crate) fn apply_attributes(&mut self, decl: Decl, list: &[Attributed]) {
        if list.is_empty() {
            return;
        }
        let data = &self.unit.decls[decl];
        let mut subject = match data.kind {
            DeclKind::Function(_) => Subjects::FUNCTION,
            DeclKind::Static(_) => Subjects::STATIC,
            DeclKind::Local(_) if !data.flags.contains(DeclFlags::PARAMETER) => Subjects::AUTOMATIC,
            _ => Subjects::OTHER,
        };
        subject.set(Subjects::CALLABLE, self.types().is_function(self.types().pointee(data.ty).unwrap_or(data.ty)));
        self.history.add(Bearer::Decl(decl), list);
        for item in list {
            let (subjects, flags) = meaning(item);
            if subjects.intersects(subject) {
                self.unit.decls[decl].flags |= flags;
                self.apply_arguments(decl, item);
            } else if item.attribute == Attribute::ScalarStorageOrder
                && self.types().record(self.unit.decls[decl].ty).is_some()
            {
                error!(
                    self,
                    item.loc, "'scalar_storage_order' is supported only in the definition of a struct or union"
                );
            } else {
                self.ignore_attribute(item);
            }
        }
    }

    fn rare_facts(&mut self, decl: Decl) -> &mut Attributes {
        self.unit.decls[decl].attributes_mut()
    }

    /// `None` when there is nothing to apply, perhaps after an error.
    fn apply_arguments(&mut self, decl: Decl, item: &Attributed) -> Option<()> {
        match item.attribute {
            Attribute::Aligned if !matches!(self.unit.decls[decl].kind, DeclKind::Typedef) => {
                let align = self.requested_alignment(&[*item]);
                self.raise_alignment(decl, align?);
            }
            Attribute::WeakRef if self.unit.decls[decl].linkage == Linkage::External => {
                error!(self, item.loc, "'weakref' symbol '{}' must have static linkage", self.name_of(decl));
            }
            Attribute::Alias | Attribute::Ifunc
                if matches!(self.unit.decls[decl].kind, DeclKind::Function(Some(_))) && !self.is_inline_only(decl) =>
            {
                error!(self, item.loc, "'{}' defined both normally and as an alias", self.name_of(decl));
            }
            Attribute::Alias | Attribute::Ifunc | Attribute::WeakRef => {
                self.rare_facts(decl).alias = Some(self.string_argument(item, 0)?);
                self.unit.decls[decl].flags |= DeclFlags::DEFINED;
            }
            Attribute::Weak if self.unit.decls[decl].linkage != Linkage::External => {
                error!(self, item.loc, "weak declaration of '{}' must be public", self.name_of(decl));
            }
            Attribute::Section => self.set_section(decl, item)?,
            Attribute::Error => self.rare_facts(decl).call_error = Some(self.string_argument(item, 0)?),
            Attribute::Warning => self.rare_facts(decl).call_warning = Some(self.string_argument(item, 0)?),
            Attribute::Deprecated | Attribute::Unavailable => _ = self.string_argument(item, 0),
            Attribute::ReturnsNonNull => {
                let DeclData { ty, .. } = self.unit.decls[decl];
                if !self.types().is_pointer(self.types().prototype(ty)?.result) {
                    error!(self, item.loc, "'returns_nonnull' attribute on a function not returning a pointer");
                }
            }
            Attribute::Symver => {
                let version = self.string_argument(item, 0)?;
                self.rare_facts(decl).symbol_versions.push(version);
            }
            Attribute::Visibility => {
                let choices = "'default', 'hidden', 'protected', or 'internal'";
                self.rare_facts(decl).visibility = Some(self.chosen_word(item, visibility_named, choices)?);
            }
            Attribute::TlsModel => {
                let choices = "'local-exec', 'initial-exec', 'local-dynamic', or 'global-dynamic'";
                self.rare_facts(decl).tls_model = Some(self.chosen_word(item, tls_model_named, choices)?);
            }
            Attribute::Constructor => self.rare_facts(decl).constructor = Some(self.priority(item)?),
            Attribute::Destructor => self.rare_facts(decl).destructor = Some(self.priority(item)?),
            Attribute::AllocSize => {
                let [first, second] =
                    [0, 1].map(|index| u16::try_from(self.integer_argument(item, index)?).ok()?.checked_sub(1));
                self.rare_facts(decl).alloc_size = Some((first?, second));
            }
            Attribute::Cleanup => self.rare_facts(decl).cleanup = Some(self.cleanup_call(decl, item)?),
            Attribute::Target => self.change_options(decl, item, FunctionOptions::apply_target)?,
            Attribute::Optimize => self.change_options(decl, item, FunctionOptions::apply_optimize)?,

            _ => {}
        }
        Some(())
    }

    pub(crate) fn raise_alignment(&mut self, decl: Decl, align: u32) {
        let facts = self.rare_facts(decl);
        facts.align = facts.align.max(Some(align));
    }

    fn set_section(&mut self, decl: Decl, item: &Attributed) -> Option<()> {
        let section = self.string_argument(item, 0)?;
        let earlier = self.rare_facts(decl).section.replace(section)?;
        if self.unit.text(earlier) != self.unit.text(section) {
            warning!(
                self,
                [Attributes],
                item.loc,
                "ignoring attribute 'section' because it conflicts with a previous one"
            );
            self.rare_facts(decl).section = Some(earlier);
        }
        Some(())
    }

    fn chosen_word<T>(&mut self, item: &Attributed, named: fn(&[u8]) -> Option<T>, choices: &str) -> Option<T> {
        let word = self.string_argument(item, 0)?;
        let choice = named(self.unit.text(word));
        if choice.is_none() {
            error!(self, item.loc, "attribute '{}' argument must be one of {choices}", self.attribute_text(item.name));
        }
        choice
    }

    fn priority(&mut self, item: &Attributed) -> Option<u16> {
        if item.arguments.is_empty() {
            return Some(DEFAULT_PRIORITY);
        }
        let priority = self.integer_argument(item, 0).and_then(|priority| priority.try_into().ok());
        if priority.is_none() {
            error!(
                self,
                item.loc,
                "{} priorities must be integers from 0 to 65535 inclusive",
                self.attribute_text(item.name)
            );
        }
        priority
    }

    fn cleanup_call(&mut self, decl: Decl, item: &Attributed) -> Option<Expr> {
        let (function, loc) = (item.word.and_then(|word| self.scopes.decl(word)), self.unit.decls[decl].loc);
        let Some((function, ty)) =
            function.filter(|&(function, _)| matches!(self.unit.decls[function].kind, DeclKind::Function(_)))
        else {
            error!(self, loc, "cleanup argument not a function");
            return None;
        };
        let callee = self.reference(function, ty, loc);
        let variable = self.variable(decl, loc);
        let address = self.address_of(variable, loc);
        Some(self.call(callee, &mut [address], loc))
    }

    fn change_options(
        &mut self,
        decl: Decl,
        item: &Attributed,
        apply: fn(&mut FunctionOptions, &str) -> Result<(), String>,
    ) -> Option<()> {
        let mut options = self.rare_facts(decl).options.unwrap_or(self.pragmas.options);
        for index in 0..self.arguments_of(item).len() {
            let text = match self.integer_argument(item, index) {
                Some(level) => level.to_string(),
                None => self
                    .string_argument(item, index)
                    .map(|text| String::from_utf8_lossy(self.unit.text(text)).into_owned())?,
            };
            for text in text.split(',').filter_map(|setting| apply(&mut options, setting).err()) {
                let is_target = item.attribute == Attribute::Target;
                report!(
                    self,
                    if is_target { Severity::Error } else { Severity::Warning(Some(Warning::Attributes)) },
                    item.loc,
                    "{text}"
                );
            }
        }
        self.rare_facts(decl).options = Some(options);
        Some(())
    }
}

fn tls_model_named(name: &[u8]) -> Option<TlsModel> {
    Some(match name {
        b"global-dynamic" => TlsModel::GlobalDynamic,
        b"local-dynamic" => TlsModel::LocalDynamic,
        b"initial-exec" => TlsModel::InitialExec,
        b"local-exec" => TlsModel::LocalExec,
        _ => return None,
    })
}
