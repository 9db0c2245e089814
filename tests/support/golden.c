/* A golden file has three parts: the screen's text, the same screen with a letter for each cell's style, and
 * what each letter means. A cell in the default style has no letter. */
#include "tests/support/golden.h"

#include "trace/base/clock.h"

enum { GOLDEN_PATIENCE_SECONDS = 30 };

/* With no golden to wait for, a screen counts as finished once it has not changed for this long. */
static const double settle_seconds = 1.0;

static const char style_letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/* A heat map in half blocks has hundreds of styles. Those past the letters above get accented ones. */
enum { FIRST_ACCENTED_LETTER = 0x100, MAX_STYLES = 384 };

struct legend {
    struct brief styles[MAX_STYLES];
    size_t count;
};

static struct brief style_letter(size_t style)
{
    if (style < strlen(style_letters))
        return brief("%c", style_letters[style]);
    size_t code = FIRST_ACCENTED_LETTER + style - strlen(style_letters);
    return brief("%c%c", (int)(0xC0 | code >> 6), (int)(0x80 | (code & 0x3F))); /* in UTF-8 */
}

/* "" for the default style. */
static struct brief describe_style(const VTermScreenCell *cell)
{
    struct brief style = {""};
    if (cell->attrs.bold)
        append_to(style.text, sizeof style.text, " bold");
    if (cell->attrs.underline)
        append_to(style.text, sizeof style.text, " underline");
    if (cell->attrs.reverse)
        append_to(style.text, sizeof style.text, " reverse");
    if (!VTERM_COLOR_IS_DEFAULT_FG(&cell->fg))
        append_to(style.text, sizeof style.text, " colour %d", cell->fg.indexed.idx);
    if (!VTERM_COLOR_IS_DEFAULT_BG(&cell->bg))
        append_to(style.text, sizeof style.text, " on %d", cell->bg.indexed.idx);
    return style;
}

static struct brief letter_for(struct legend *legend, const VTermScreenCell *cell)
{
    /* Curses may erase a blank cell or write a space to it, so only what can be seen of one counts. */
    bool is_blank = cell->chars[0] == 0 || cell->chars[0] == ' ';
    bool has_ink = cell->attrs.reverse || cell->attrs.underline || !VTERM_COLOR_IS_DEFAULT_BG(&cell->bg);
    struct brief style = describe_style(cell);
    if (!*style.text || (is_blank && !has_ink))
        return brief(" ");

    for (size_t i = 0; i < legend->count; i++)
        if (strcmp(legend->styles[i].text, style.text) == 0)
            return style_letter(i);
    cr_assert_lt(legend->count, COUNT_OF(legend->styles));
    legend->styles[legend->count] = style;
    return style_letter(legend->count++);
}

/* Appends a line without the spaces at its end. */
static void add_line(struct text *out, const char *line, size_t length)
{
    while (length > 0 && line[length - 1] == ' ')
        length--;
    text_append(out, line, length);
    text_add(out, "\n");
}

static void add_styles(struct text *out, const struct terminal *terminal, struct legend *legend)
{
    int rows;
    int columns;
    vterm_get_size(terminal->vterm, &rows, &columns);
    for (int row = 0; row < rows; row++) {
        struct text letters = {0};
        for (int column = 0; column < columns; column++) {
            VTermScreenCell cell = cell_at(terminal, (VTermPos){row, column});
            text_add(&letters, letter_for(legend, &cell).text);
        }
        add_line(out, text_string(&letters), letters.length);
        text_free(&letters);
    }
}

/* The screen in the form of a golden file. */
static const char *picture(const struct terminal *terminal)
{
    struct text out = {0};
    struct legend legend = {0};
    for (const char *line = screen_text(terminal); *line; line = strchr(line, '\n') + 1)
        add_line(&out, line, strcspn(line, "\n"));

    text_add(&out, "==== styles\n");
    add_styles(&out, terminal, &legend);

    text_add(&out, "==== legend\n");
    for (size_t i = 0; i < legend.count; i++)
        text_format(&out, "%s:%s\n", style_letter(i).text, legend.styles[i].text);
    return keep(out.bytes);
}

static const char *settled_picture(struct terminal *terminal)
{
    const char *last = "";
    double changed_at = seconds_now();
    while (seconds_now() - changed_at < settle_seconds) {
        terminal_drain(terminal);
        const char *now = picture(terminal);
        if (strcmp(now, last) != 0)
            changed_at = seconds_now();
        last = now;
    }
    return last;
}

static bool is_updating(void)
{
    const char *setting = getenv("UPDATE_GOLDENS");
    return setting && *setting;
}

void expect_golden(struct terminal *terminal, const char *name)
{
    const char *path = format("%s/tests/tui/goldens/%s.txt", getenv("ROOT"), name);
    if (is_updating()) {
        save_text(path, settled_picture(terminal));
        return;
    }

    const char *golden = load(path, NULL);
    double start = seconds_now();
    while (seconds_now() - start < GOLDEN_PATIENCE_SECONDS) {
        terminal_drain(terminal);
        if (strcmp(picture(terminal), golden) == 0)
            return;
    }
    save_text("screen.txt", picture(terminal));
    terminal_kill(terminal);
    cr_assert_fail("the screen differs from %s; if that is intended, run with UPDATE_GOLDENS=1:\n%s", path,
                   shell("diff '%s' screen.txt", path).out);
}

void skip_if_goldens_were_updated(void)
{
    if (is_updating())
        cr_skip_test("the goldens were rewritten, not checked");
}
