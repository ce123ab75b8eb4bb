# A trace that leaves `holes` holes of 64 bytes, then asks as many times for a little more.
BEGIN {
    for (id = 0; id < 2 * holes; id++) print "a", id, id % 2 ? 8 : 56
    for (id = 0; id < 2 * holes; id += 2) print "f", id
    for (id = 0; id < 2 * holes; id += 2) print "a", id, 72
}
