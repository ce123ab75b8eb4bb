/* All that is learned of one build from the probes, which every diagnosis of it then uses. */
#ifndef STUDY_SURVEY_H
#define STUDY_SURVEY_H

#include "driver/study/inspection.h"
#include "driver/study/probes.h"

typedef struct {
    traced_program program;
    probe_set probes;
    design known;
    inspection *inspections[PROBE_COUNT];
    verdict verdicts[PROBE_COUNT];
} allocator_survey;

/* NULL if the trial's allocator cannot be traced. */
allocator_survey *survey_allocator(const trial *t);
void survey_free(allocator_survey *s);

/* Replays a trace for an inspection of it, or for any other mirror. */
finding survey_replay(allocator_survey *s, heap_mirror *m, const replay_plan *plan);

#endif
