/* Puts a handout into a folder, and never harms a file that it did not put there. */
#ifndef SHIP_RECEIPT_H
#define SHIP_RECEIPT_H

#include "driver/ship/shipment.h"

/*
 * The folder must be new, empty or an earlier handout. If a file would be lost, it names each such
 * file and ends the program, having written nothing.
 */
void receipt_deliver(const shipment *s, const char *folder);

#endif
