#!/bin/sh
# mdriver grade --gradebook: this lab's grades, for the right people, and nothing else.
. tests/class.sh

class books
ops one 'a 0 996'
hand_in doe_12_1_mm.c && hand_in 'Li Wei_31_assignsubmission_file/mm.c' && hand_in kim/mm.c
hand_in roe_13_2_mm.c "$BROKEN" && hand_in ex_14_3_mm.c "$BROKEN" && hand_in zip_15_4_a.zip
book() { text=$1 && shift && printf '%b' "$text" >"$TMP/book.csv" && flat --gradebook "$TMP/book.csv" "$@"; }
filled() { printf '%b' "$1" | cmp -s - "$GRADED/gradebook.csv"; }
head='Student,ID,SIS Login ID,Section,Quiz (4),Malloc Lab (5),Current Score\r\n    Points Possible,,,,10,40.00,(read only)\r\n'
book "$head"'"Doe, Jane",12,,A,-1,,5\r\nRoe,13,,A,,7,\r\nEx,14,,A,,EX,\r\nZip,15,,A,,,\r\n=1+1,16,,A,,3,\r\nK,17,kim,A\r\n'
check "Canvas: scaled, and otherwise as it was" filled "$head"'"Doe, Jane",12,,A,-1,40.00,5\r\nRoe,13,,A,,0.00,\r\nEx,14,,A,,EX,\r\nZip,15,,A,,,\r\n'"'"'=1+1,16,,A,,3,\r\nK,17,kim,A,,40.00\r\n'
check "whoever did not match is listed" gave 0 'Li Wei \[31\]: handed in, but did not match' '\[16\]: in the gradebook, but' 'Filled in 3 of 6'
book '\0357\0273\0277Student;ID;Section;A (1);B (2)\nPoints Possible;;;5,00;9,50\nDoe;12;;;\n' --column b
check "semicolons and decimal commas" filled '\0357\0273\0277Student;ID;Section;A (1);B (2)\nPoints Possible;;;5,00;9,50\nDoe;12;;;"9,50"\n'
book 'Student,ID,Section,A (1)\n,,,Manual Posting\nPuntos posibles,,,20\nDoe,12,,\n'
check "the points need no label" gave 0 'Filled in 1 of 1 rows.*out of 20'
book 'Student,ID,Section\nDoe,12,\nX,1,'
check "a column is added to a bare roster" filled 'Student,ID,Section,Malloc Lab\nDoe,12,,80.00\nX,1,,'
head='Identifier,"Full name",Grade,"Maximum Grade","Last modified (grade)"\n'
book "$head"'"Participant 31","Li Wei",,10.00,-\n"Participant 12",Other,,10.00,-\n'
check "Moodle" filled "$head"'"Participant 31","Li Wei",10.00,10.00,-\n"Participant 12",Other,,10.00,-\n'
book 'ID,Name,Bewertung,Bestwertung\nTeilnehmer/in31,Li,,20\n' --column Bewertung
check "Moodle, translated" filled 'ID,Name,Bewertung,Bestwertung\nTeilnehmer/in31,Li,20.00,20\n'
book 'Student,ID,Section,A (1),B (2)\nDoe,12,,,\n'
check "a column is not guessed" gave 2 'book.csv:1: .*--column.*"A \(1\)", "B \(2\)"'
book 'Student,ID,Section,A (1)\nDoe,12,,\n"Roe,13,,\n'
check "an open quote" gave 2 'book.csv:3: a quote'
book 'Student,ID,Section,A (1)\nPoints Possible,,,"1,000"\nDoe,12,,\n'
check "unclear points" gave 2 'book.csv:2: .*"1,000"'
book 'name,score\n'
check "not a gradebook" gave 2 'book.csv:1: no header'

book 'Student,ID,Section,Data Lab (4)\nDoe,12,,38\n'
check "another assignment's grades are not overwritten" gave 2 'book.csv:1: "Data Lab \(4\)".*--column'
book 'Student,ID,Section,Data Lab (4)\nDoe,12,,38\n' --column 'Data Lab'
check "unless it is named" filled 'Student,ID,Section,Data Lab (4)\nDoe,12,,80.00\n'
book 'Student,ID,Section,Data Lab (4),Malloc Quiz (5)\nDoe,12,,38,\n'
check "a quiz is not the lab" gave 2 '"Malloc Quiz \(5\)".*--column'
book 'Student,ID,Section,A (1)\nDoe,12,,\n' --column ID
check "an id is not a grade" gave 2 'takes no grade'
book 'Student,ID,Section,Notes,Current Score\nPoints Possible,,,,(read only)\nDoe,12,,extra time,\n'
check "notes stay, and a new column has points" filled 'Student,ID,Section,Notes,Current Score,Malloc Lab\nPoints Possible,,,,(read only),80.00\nDoe,12,,extra time,,80.00\n'
book 'LastName,FirstName,ID,Section,Malloc (5)\nPoints Possible,,,,50\nDoe,Jane,12,,\n'
check "split names" has gradebook.csv '^Doe,Jane,12,,50.00$'
book 'Student;ID;Section;A (1);Malloc (2)\nPoints Possible;;;50;8\nDoe;12;;45,50;\n'
check "the decimal mark of another column" has gradebook.csv '^Doe;12;;45,50;"8,00"$'
book 'Student,ID,Section,Malloc (2)\n"Doel, John",12,,\nRoe,13,,\n'
check "an id does not match another name" filled 'Student,ID,Section,Malloc (2)\n"Doel, John",12,,\nRoe,13,,0.00\n'
check "and the run says so" printed 'doe \[12\]: .*has another name'
book 'Malloc (2),Student,ID,Section\n10,Points Possible,,\n,Doe,12.0,\n'
check "columns moved, and ids as a spreadsheet saves them" has gradebook.csv '^10.00,Doe,12.0,$'
book 'Student,ID,Section,Malloc (2)\n"Doé, Jäne",12,,\n'
check "accents do not matter" gave 0 'Filled in 1 of 1'
book 'Student,ID,SIS Login ID,Section,Malloc (2)\nKim,1,a,,\nKim,2,b,,\n'
check "namesakes are left alone" gave 0 'kim: matches several rows' 'Filled in 0 of 2'
book 'Identifier,Full name,Grade,Scale\nParticipant 31,Li Wei,,"Fail\nPass"\n'
check "a scale is refused" gave 2 'book.csv:2: .*scale "Fail/Pass"'
book 'Identifier,Full name,Grade,Grade can be changed\nParticipant 31,Li Wei,5,No\n'
check "a locked grade" gave 0 'locked' 'Filled in 0 of 1'

class teams
hand_in Red_12_assignsubmission_file/mm.c && hand_in 'Blue 1_11_assignsubmission_file/mm.c' "$BROKEN"
hand_in 'Old-Di Four_14_assignsubmission_file/mm.c' && hand_in Gone_15_assignsubmission_file/mm.c
book 'Identifier,Full name,Group,Grade,Feedback comments,Last modified (grade)
Participant 11,Al One,Red,,"-2 for style",-\nParticipant 12,Bo Two,Blue_1,,,-\nParticipant 13,Cy Three,Red,,,-
Participant 14,Di Four,Old,,,-\nParticipant 15,Ed Five,Blue_11,,,-\n'
check "each member gets the team's grade, and no comment changes" filled 'Identifier,Full name,Group,Grade,Last modified (grade)
Participant 11,Al One,Red,80.00,-\nParticipant 12,Bo Two,Blue_1,0.00,-\nParticipant 13,Cy Three,Red,80.00,-
Participant 14,Di Four,Old,80.00,-\nParticipant 15,Ed Five,Blue_11,,-\n'
check "the column that is left out is named" printed 'Feedback comments: this column is left out'
book 'ID,Name,Gruppe,Bewertung,Bestwertung\nTeilnehmer/in11,Al,Red,,20\n' --column Bewertung
check "teams, translated" has gradebook.csv 'Al,Red,20.00,20'

# Each line is a name in the download, the name in the row with its id, and whether they agree.
class names
printf 'Identifier,Full name,Grade\n' >"$TMP/names.csv" && : >"$TMP/wanted"
id=0
while IFS='|' read -r called listed agree; do
    id=$((id + 1)) && hand_in "$(printf '%b' "$called")_${id}_assignsubmission_file/mm.c" "$BROKEN"
    printf 'Participant %s,"%s",\n' $id "$listed" >>"$TMP/names.csv"
    printf '%s|%s|%s\n' "$id" "$listed" "$agree" >>"$TMP/wanted"
done <<'NAMES'
Иван Петров|Иван Петров|yes
Анна Ли|Иван Иванов|no
Олег Smith|Пётр Smith|no
김민수|김민수|yes
김민지|김민호|no
이서준|John Smith|no
\0341\0204\0200\0341\0205\0265\0341\0206\0267|김|yes
محمد علي|أحمد علي|no
张伟|张, 伟|yes
annlee|Le, An|no
Ann Lee|Joanna Leeson|no
doejane|Doe, Jane M.|yes
doejohn|Doe, Jane|no
Jose\0314\0201 Nguyen|José Nguyễn|yes
mllerjrg|Müller, Jörg|yes
Miller|Müller|no
Student 1|Student 12|no
Group 1-Student One|Student One|yes
Group 1-Student Two|Student Three|no
Participant|Hidden Name|yes
NAMES
flat --gradebook "$TMP/names.csv"
while IFS='|' read -r id listed agree; do
    [ "$agree" = yes ] && cell=0.00 || cell=
    check "an id and the name $listed: $agree" has gradebook.csv "^Participant $id,.*,$cell\$"
done <"$TMP/wanted"

class pairs
hand_in submission_7/mm.c
printf -- "submission_7:\n  :submitters:\n  - :name: Gia G\n    :sid: '1'\n  - :name: Hal H\n    :email: h@x.edu\n" >"$CLASS/submission_metadata.yml"
book 'Student,ID,SIS User ID,Section,Malloc (2)\n"G, Gia",5,2,,\n"G, Gia",6,1,,\n"H, Hal",7,3,,\n'
check "each of Gradescope's submitters, and no namesake" filled 'Student,ID,SIS User ID,Section,Malloc (2)\n"G, Gia",5,2,,\n"G, Gia",6,1,,80.00\n"H, Hal",7,3,,80.00\n'
