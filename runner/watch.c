/*
 * Catches the store that changes a byte. The byte's page is made read-only; each store to it
 * faults, is let through for one instruction, and is then judged by what it changed.
 */
#include "runner/internal.h"

#include "runner/machine.h"

enum { WIDEST_STORE = 64 };

static bool armed, stepping;
static unsigned char before[WATCH_BYTES];
static call_stack suspect;
static uint32_t stores;

static volatile unsigned char *watched(uint32_t i)
{
    return runner_now.heap + runner_now.request.watch_offsets[i];
}

static void protect(int access)
{
    size_t page_size = runner_now.page_size;
    for (uint32_t i = 0; i < runner_now.request.watch_count; i++)
        mprotect((void *)((uintptr_t)watched(i) & -page_size), page_size, access);
}

void runner_watch_arm(void)
{
    armed = true;
    protect(PROT_READ);
}

void runner_watch_disarm(void)
{
    if (armed)
        protect(PROT_READ | PROT_WRITE);
    armed = stepping = false;
}

static bool before_store(uintptr_t address, void *context)
{
    bool on_page = false, near = false;
    for (uint32_t i = 0; i < runner_now.request.watch_count; i++) {
        uintptr_t byte = (uintptr_t)watched(i);
        on_page |= (address ^ byte) < runner_now.page_size;
        near |= address + WIDEST_STORE >= byte && address <= byte + WIDEST_STORE;
        before[i] = *watched(i);
    }
    if (!on_page)
        return false;
    suspect.depth = 0;
    if (near)
        runner_capture_stack(&suspect, context);
    protect(PROT_READ | PROT_WRITE);
    stepping = machine_step(context, true);
    return true;
}

static void after_store(void *context)
{
    watched_byte *bytes = runner_now.report->watched;
    machine_step(context, false);
    stepping = false;
    stores++;
    for (uint32_t i = 0; i < runner_now.request.watch_count; i++) {
        if (!bytes[i].spoiled && *watched(i) != before[i]) {
            bool was_right = i != WATCH_COPIED && before[i] == runner_now.request.watch_value;
            bytes[i] = (watched_byte){suspect, stores, was_right};
        }
    }
    protect(PROT_READ);
}

bool runner_watch_handle(int number, const siginfo_t *info, void *context)
{
    if (stepping && number == SIGTRAP) {
        after_store(context);
        return true;
    }
    return armed && !stepping && runner_is_access(number) &&
           before_store((uintptr_t)info->si_addr, context);
}
