project('wordcount', 'c', default_options: ['c_std=c11', 'warning_level=2', 'werror=true'])

compiler = meson.get_compiler('c')
assert(compiler.get_id() == 'gcc' and compiler.get_linker_id() == 'ld.bfd')
assert(compiler.has_argument('-fstack-protector-strong') and not compiler.has_argument('-fmade-up'))
assert(compiler.has_function('strdup') and not compiler.has_function('made_up'))
assert(compiler.has_function_attribute('visibility:hidden') and compiler.sizeof('long') == 8)

headers = include_directories('include')
words = shared_library('words', 'src/table.c', 'src/words.c', include_directories: headers)
executable('wordcount', 'src/main.c', include_directories: headers, link_with: words)
