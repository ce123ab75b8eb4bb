#include "driver/base/moment.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/text.h"

static const struct {
    const char *name, *short_names;
    int seconds;
} TIME_UNITS[] = {{"day", "d days", DAY_SECONDS},
                  {"hour", "h hr hrs hours", HOUR_SECONDS},
                  {"minute", "min mins minutes", MINUTE_SECONDS}};

enum { TIME_UNIT_COUNT = sizeof TIME_UNITS / sizeof *TIME_UNITS };

/* Each of these steps past what it reads. */
static bool take_one_of(const char **at, const char *characters)
{
    bool found = **at && strchr(characters, **at);
    *at += found;
    return found;
}

static bool take_digits(const char **at, int fewest, int most, int highest, int *value)
{
    int count = 0;
    for (*value = 0; count < most && isdigit((unsigned char)**at); count++)
        *value = *value * 10 + *(*at)++ - '0';
    return count >= fewest && *value <= highest;
}

static bool read_zone(const char *at, int *offset)
{
    at += strspn(at, " ");
    size_t name = !strncasecmp(at, "UTC", 3) || !strncasecmp(at, "GMT", 3) ? 3 : 0;
    *offset = 0;
    if (!strcasecmp(at, "Z") || (name && !at[name]))
        return true;
    at += name;
    int sign = *at == '-' ? -1 : 1, hours, minutes = 0;
    if (!take_one_of(&at, "+-") || !take_digits(&at, 1, 2, 14, &hours))
        return false;
    if ((take_one_of(&at, ":") || *at) && !take_digits(&at, 2, 2, 59, &minutes))
        return false;
    *offset = sign * (hours * HOUR_SECONDS + minutes * MINUTE_SECONDS);
    return !*at;
}

/* Since 1970, for a month from 1 to 13. timegm would end at 2038 in a 32-bit build. */
static int days_before(int year, int month)
{
    int y = year - (month < 3), since_march = month < 3 ? month + 9 : month - 3;
    return 365 * y + y / 4 - y / 100 + y / 400 + (153 * since_march + 2) / 5 - 719468;
}

bool moment_parse(const char *text, double *seconds)
{
    const char *at = text;
    int year, month, day, hour, minute, second = 59, offset;
    if (!take_digits(&at, 4, 4, 9999, &year) || !take_one_of(&at, "-") ||
        !take_digits(&at, 1, 2, 12, &month) || !take_one_of(&at, "-") ||
        !take_digits(&at, 1, 2, 31, &day) || !take_one_of(&at, " \tTt"))
        return false;
    at += strspn(at, " ");
    if (!take_digits(&at, 1, 2, 23, &hour) || !take_one_of(&at, ":") ||
        !take_digits(&at, 2, 2, 59, &minute))
        return false;
    if (take_one_of(&at, ":")) {
        if (!take_digits(&at, 2, 2, 60, &second))
            return false;
        if (take_one_of(&at, "."))
            at += strspn(at, "0123456789");
    }
    if (!read_zone(at, &offset) || year < 1970 || month < 1 || day < 1 ||
        day > days_before(year, month + 1) - days_before(year, month))
        return false;
    *seconds = (double)(days_before(year, month) + day - 1) * (double)DAY_SECONDS +
               (hour * HOUR_SECONDS + minute * MINUTE_SECONDS + second - offset);
    return true;
}

char *moment_text(double seconds)
{
    int days = (int)(seconds / (double)DAY_SECONDS), rest = (int)fmod(seconds, (double)DAY_SECONDS);
    int year = 1970 + days / 366, month = 1;
    while (days_before(year + 1, 1) <= days)
        year++;
    while (days_before(year, month + 1) <= days)
        month++;
    return text_format("%d-%02d-%02d %02d:%02d:%02d UTC", year, month,
                       days - days_before(year, month) + 1, rest / HOUR_SECONDS,
                       rest % HOUR_SECONDS / MINUTE_SECONDS, rest % MINUTE_SECONDS);
}

double moment_unit(const char *word)
{
    double seconds = 0;
    for (size_t i = 0; i < TIME_UNIT_COUNT; i++) {
        text_list names = {0};
        text_list_add(&names, TIME_UNITS[i].name);
        text_list_add_words(&names, TIME_UNITS[i].short_names);
        for (size_t j = 0; j < names.count; j++)
            seconds = strcasecmp(names.items[j], word) ? seconds : TIME_UNITS[i].seconds;
        text_list_free(&names);
    }
    return seconds;
}

const char *moment_unit_name(double seconds)
{
    size_t i = 0;
    while (i + 1 < TIME_UNIT_COUNT && TIME_UNITS[i].seconds > seconds)
        i++;
    return TIME_UNITS[i].name;
}

bool moment_parse_span(const char *text, double *seconds)
{
    size_t digits = strspn(text, "0123456789.");
    char *number = text_format("%.*s", (int)digits, text);
    const char *word = text + digits + strspn(text + digits, " ");
    double count = 0, unit = moment_unit(word);
    bool fine = text_to_real(number, &count) && count < 1e5 && (unit > 0 || (count == 0 && !*word));
    *seconds = round(count * unit);
    free(number);
    return fine;
}

char *moment_span_text(double seconds)
{
    text_builder text;
    FILE *out = text_begin(&text);
    double left = ceil(seconds / (double)MINUTE_SECONDS) * (double)MINUTE_SECONDS;
    for (size_t i = 0; i < TIME_UNIT_COUNT; i++) {
        double count = floor(left / TIME_UNITS[i].seconds);
        left -= count * TIME_UNITS[i].seconds;
        if (count > 0 || (i + 1 == TIME_UNIT_COUNT && ftell(out) == 0))
            fprintf(out, "%s%.0f %s%s", ftell(out) > 0 ? " " : "", count, TIME_UNITS[i].name,
                    count == 1 ? "" : "s");
    }
    return text_finish(&text);
}
