#include "driver/os/home.h"

#include <stdlib.h>
#include <unistd.h>

#include "driver/base/files.h"
#include "driver/os/os.h"

static char *home_at(const char *folder, const char *step)
{
    char *marker = text_format("%s/%s/runner/protocol.h", folder, step);
    char *candidate = path_join(folder, step);
    char *found = path_is_file(marker) ? realpath(candidate, NULL) : NULL;
    free(marker);
    free(candidate);
    return found;
}

const char *home_folder(void)
{
    /* Beside the executable; installed; built into a folder under build/. */
    static const char *const STEPS[] = {".", "../share/mdriver", "../.."};
    static char *home;
    if (home)
        return home;
    char *beside = path_folder(os_executable());
    for (size_t i = 0; !home && i < sizeof STEPS / sizeof *STEPS; i++)
        home = home_at(beside, STEPS[i]);
    if (!home)
        home = home_at(".", "."); /* a copy of the driver, run from the lab's folder */
    if (!home)
        home = text_copy(beside);
    free(beside);
    return home;
}

char *home_path(const char *name)
{
    return path_join(home_folder(), name);
}

bool home_is_handout(void)
{
    char *path = home_path(HOME_OPTIONS);
    bool is = path_is_file(path);
    free(path);
    return is;
}

static char *preferred_cache(void)
{
    const char *chosen = getenv("MDRIVER_CACHE");
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *user = getenv("HOME");
    if (chosen && *chosen)
        return text_copy(chosen);
    if (caches && *caches)
        return path_join(caches, "mdriver");
    return user && *user ? path_join(user, ".cache/mdriver") : NULL;
}

const char *home_cache(void)
{
    static char *cache;
    if (cache)
        return cache;
    char *preferred = preferred_cache();
    if (preferred && folder_make(preferred) && access(preferred, W_OK) == 0)
        cache = realpath(preferred, NULL);
    free(preferred);
    if (!cache)
        cache = scratch_make(); /* graders often run as a user with no home */
    return cache;
}
