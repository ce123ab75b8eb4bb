/* When a student's clone was last committed to. */
#ifndef GRADE_CLONE_H
#define GRADE_CLONE_H

#include "driver/result/rubric_score.h"

/*
 * For the nearest clone that holds `file` and is `entry` or lies within it. If there is one and its
 * time cannot be had, *why says so; otherwise it is NULL.
 */
arrival clone_last_commit(const char *entry, const char *file, const char **why);

#endif
