CC = mpicc
CFLAGS = -O2 -g -Wall

heat: heat.c
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ heat.c

clean:
	rm -f heat

.PHONY: clean
