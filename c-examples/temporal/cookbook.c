/* The properties of the cookbook in docs/properties.md, on a DMA driver. Each FAULT breaks one of them. */
extern int __VERIFIER_nondet_int(void);
enum state { OFF, IDLE, ACTIVE, SUSPENDED };
struct { enum state state; int clock_on; } device;
int hardware_ready;

void probe(void) { device.state = IDLE; }
void suspend(void) { device.state = SUSPENDED; }
void resume(void) { if (FAULT != 7) device.state = IDLE; }

void start_dma(void) {
  device.clock_on = FAULT != 6;
  device.state = ACTIVE;
}

void complete(void) {
  device.state = IDLE;
  device.clock_on = 0;
}

int main(void) {
  if (FAULT == 1) start_dma();
  probe();
  for (;;) {
    int event = __VERIFIER_nondet_int();
    if (device.state == ACTIVE) {
      if (event == 1 && FAULT == 4) start_dma();
      if (event == 2 && FAULT == 5) suspend();
      if (event == 3) hardware_ready = 1;
      if (hardware_ready && FAULT != 3) complete();
      hardware_ready = 0;
    } else if (event == 1 && (device.state == IDLE || FAULT == 2)) {
      start_dma();
    } else if (event == 2) {
      suspend();
    } else if (device.state == SUSPENDED && FAULT != 8) {
    recover:
      resume();
    }
  }
}
// cverify -DFAULT=0 --ltl 'precedence(return(probe), call(start_dma))' => holds
// cverify -DFAULT=1 --ltl 'precedence(return(probe), call(start_dma))' => violated
// cverify -DFAULT=0 --ltl 'absence(call(start_dma)) after return(suspend) until call(resume)' => holds
// cverify -DFAULT=2 --ltl 'absence(call(start_dma)) after return(suspend) until call(resume)' => violated
// cverify -DFAULT=0 --ltl 'response(call(start_dma), call(complete))' --fair hardware_ready => holds
// cverify -DFAULT=3 --ltl 'response(call(start_dma), call(complete))' --fair hardware_ready => violated
// cverify -DFAULT=0 --ltl 'G (return(start_dma) -> !call(start_dma) W call(complete))' => holds
// cverify -DFAULT=4 --ltl 'G (return(start_dma) -> !call(start_dma) W call(complete))' => violated
// cverify -DFAULT=0 --fluent 'Busy = call(start_dma), call(complete)' --ltl 'G (call(suspend) -> !Busy)' => holds
// cverify -DFAULT=5 --fluent 'Busy = call(start_dma), call(complete)' --ltl 'G (call(suspend) -> !Busy)' => violated
// cverify -DFAULT=0 --spec 'AG (device.state == ACTIVE -> device.clock_on)' => holds
// cverify -DFAULT=6 --spec 'AG (device.state == ACTIVE -> device.clock_on)' => violated
// cverify -DFAULT=0 --spec 'AG EF device.state == IDLE' => holds
// cverify -DFAULT=7 --spec 'AG EF device.state == IDLE' => violated
// cverify -DFAULT=0 --spec 'EF reach(recover)' => holds
// cverify -DFAULT=8 --spec 'EF reach(recover)' => violated
