# Writes the man page named by the variable `page`, from help.txt and then pages.mdoc. In both, a
# line `== NAME` begins what concerns one command. help.txt is what man/gather-help prints.

/^== / {
    name = substr($0, 4)
    file = name == "tunan" ? name : "tunan " name
    gsub(/ /, "-", file)
    if (FNR == NR && name != "tunan") {
        names[++commands] = name
        files[commands] = file
    }
    if (file == page)
        command = name
    row = 0
    next
}

FNR != NR {
    if (file == page)
        notes[++note_lines] = $0
    next
}

{ row++ }
/^  -/ && file == page { options[++option_count] = substr($0, 3); sections[option_count] = section }
/^  -/ { next }
row == 2 { summaries[file] = $0 }
file != page || row == 2 { next }
row == 1 { usage = substr($0, 8); next }
/^section:/ { section = $2; next }
/^  / { examples[++example_count] = substr($0, 3); next }
{ description = description " " $0 }

# Capitals are what the user fills in; the rest is typed as it stands.
function synopsis(text,    result, word) {
    gsub(/-/, "\\-", text)
    while (match(text, /[A-Z][A-Z_]*|[\\a-z-]+/)) {
        word = substr(text, RSTART, RLENGTH)
        result = result substr(text, 1, RSTART - 1) (word ~ /^[A-Z]/ ? "\\fI" : "\\fB") word "\\fR"
        text = substr(text, RSTART + RLENGTH)
    }
    return result text
}

function print_option(text,    halves, parts, item) {
    split(text, halves, "  +")
    split(halves[1], parts, "=")
    item = parts[1]
    sub(/, -/, " , -", item)
    sub(/^-/, "Fl ", item)
    sub(/ , -/, " , Fl ", item)
    print ".It " item (parts[2] != "" ? " Ar " parts[2] : "")
    prose(halves[2] ".")
}

function print_commands(    i) {
    print ".Bl -tag -width Ds"
    for (i = 1; i <= commands; i++) {
        print ".It Xr " files[i] " 1"
        prose(summaries[files[i]] ".")
    }
    print ".El"
}

# Those that tunan.ini may hold come first, in a list of their own.
function print_options(    i) {
    for (i = 1; i <= option_count; i++) {
        if (i == 1 && sections[i] != "")
            print "These can also be set in\n.Xr tunan.ini 5 ,\nunder " sections[i] ":"
        if (i > 1 && sections[i] != sections[i - 1])
            print ".El\n.Pp\nThese are only for the command line:"
        if (i == 1 || sections[i] != sections[i - 1])
            print ".Bl -tag -width Ds"
        print_option(options[i])
    }
    if (option_count > 0)
        print ".El"
}

function print_examples(    i) {
    print ".Sh EXAMPLES\n.Bd -literal"
    for (i = 1; i <= example_count; i++) {
        examples[i] = literal(examples[i])
        gsub(/-/, "\\-", examples[i])
        gsub(/'/, "\\(aq", examples[i])
        line_of(examples[i])
    }
    print ".Ed"
}

# A command's notes open its DESCRIPTION, and end with its SEE ALSO.
function print_command(    i, words, count, j) {
    heading(page, 1, summaries[page])
    print ".Sh SYNOPSIS\n.Nm tunan Cm " command "\n.Op Ar OPTION ..."
    count = split(usage, words, " ")
    for (j = 1; j <= count; j++)
        print synopsis(words[j])
    print ".Sh DESCRIPTION"
    for (i = 1; i <= note_lines && notes[i] != ".Sh SEE ALSO"; i++)
        print notes[i]
    if (description != "") {
        print ".Pp"
        prose(description)
    }
    print ".Sh OPTIONS"
    print_options()
    print (option_count > 0 ? ".Pp\n" : "") ".Xr tunan 1\nhas the options that every command takes."
    if (example_count > 0)
        print_examples()
    for (; i <= note_lines; i++)
        print notes[i]
}

END {
    if (note_lines == 0 || (page != "tunan" && !(page in summaries))) {
        print page " is missing from man/help.txt or man/pages.mdoc" >"/dev/stderr"
        exit 1
    }
    if (page != "tunan") {
        print_command()
        exit
    }
    heading(page, 1, "Install toolchains, and build, optimise and debug programs")
    for (n = 1; n <= note_lines; n++)
        if (notes[n] == ".\\\" The commands")
            print_commands()
        else if (notes[n] == ".\\\" The options")
            print_options()
        else
            print notes[n]
}
