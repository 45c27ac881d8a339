//! What to suggest for a name that is not found: a similar one, or the header that declares it.

use crate::prelude::*;

/// Comparing every unknown name with every known one would be quadratic, so only the first messages get advice.
const MOST_ADVISED_MESSAGES: usize = 200;

const HEADERS: &[(&str, &str)] = &[
    ("assert", "assert static_assert"),
    ("ctype", "isalnum isalpha isdigit islower isprint ispunct isspace isupper isxdigit tolower toupper"),
    ("errno", "errno EAGAIN EDOM EINTR EINVAL ENOENT ENOMEM ERANGE"),
    ("float", "DBL_EPSILON DBL_MAX DBL_MIN FLT_EPSILON FLT_MAX FLT_MIN"),
    ("limits", "CHAR_BIT CHAR_MAX INT_MAX INT_MIN LLONG_MAX LLONG_MIN LONG_MAX LONG_MIN PATH_MAX UINT_MAX ULONG_MAX"),
    ("math", "INFINITY M_PI NAN atan atan2 ceil cos exp fabs floor fmod log log10 log2 pow round sin sqrt tan"),
    ("stdarg", "va_arg va_copy va_end va_list va_start"),
    ("stdbool", "bool false true"),
    ("stddef", "NULL offsetof ptrdiff_t size_t wchar_t"),
    ("stdint", "SIZE_MAX int8_t int16_t int32_t int64_t intptr_t uint8_t uint16_t uint32_t uint64_t uintptr_t"),
    ("stdio", "EOF FILE fclose fflush fgetc fgets fopen fprintf fputc fputs fread fscanf fseek fwrite getc getchar"),
    ("stdio", "perror printf putchar puts scanf snprintf sprintf sscanf stderr stdin stdout"),
    ("stdlib", "EXIT_FAILURE EXIT_SUCCESS abort abs atof atoi calloc exit free getenv malloc qsort rand realloc"),
    ("stdlib", "srand strtod strtol strtoul system"),
    ("string", "memchr memcmp memcpy memmove memset strcat strchr strcmp strcpy strdup strerror strlen strncat"),
    ("string", "strncmp strncpy strrchr strstr strtok"),
    ("time", "clock clock_t time time_t"),
    ("unistd", "close fork getpid read sleep ssize_t write"),
];

impl Parser<'_> {
    /// The end of a message about an undeclared name, which may be empty.
    pub(crate) fn advice_on_name(&self, name: Name, is_type: bool) -> String {
        let text = self.text(name);
        if let Some((header, _)) = HEADERS.iter().find(|(_, names)| names.split(' ').any(|known| known == text)) {
            return format!("; did you forget to '#include <{header}.h>'?");
        }
        let declared = self.scopes.all().iter().rev().filter_map(|binding| match binding.entity {
            Entity::Decl(decl, _) => {
                let data = &self.unit.decls[decl];
                let is_suited = matches!(data.kind, DeclKind::Typedef) == is_type;
                (is_suited && !data.flags.contains(DeclFlags::IMPLICIT)).then_some(binding.name)
            }
            _ => None,
        });
        let is_suited = |keyword: Keyword| keyword.starts_specifiers() == is_type;
        let keywords = (0..).zip(&self.keywords).filter(|(_, keyword)| keyword.is_some_and(is_suited));
        self.similar_name(&text, declared.chain(keywords.map(|(index, _)| Name::nth(index))))
    }

    pub(crate) fn report_missing_member(&mut self, record: Type, name: Name, loc: Loc) {
        let fields = self.types().record(record).into_iter().flat_map(|record| &record.fields);
        let advice = self.similar_name(&self.text(name), fields.filter_map(|field| field.name));
        error!(self, loc, "{} has no member named '{}'{advice}", self.quoted(record), self.text(name));
    }

    fn similar_name(&self, wrong: &str, candidates: impl Iterator<Item = Name>) -> String {
        if self.report_count > MOST_ADVISED_MESSAGES {
            return String::new();
        }
        let (folded, most_edits) = (wrong.to_lowercase(), (wrong.len() / 3).min(4));
        candidates
            .map(|candidate| self.reader.names.text(candidate))
            .filter(|text| text.len().abs_diff(wrong.len()) <= most_edits && text != wrong)
            .filter(|text| !text.starts_with('_') || wrong.starts_with('_'))
            .map(|text| (strsim::osa_distance(&folded, &text.to_lowercase()), text))
            .filter(|&(edits, _)| edits <= most_edits)
            .min_by_key(|&(edits, _)| edits)
            .map(|(_, text)| format!("; did you mean '{text}'?"))
            .unwrap_or_default()
    }
}
