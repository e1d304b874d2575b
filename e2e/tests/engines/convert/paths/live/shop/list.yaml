path: ../listed.txt
