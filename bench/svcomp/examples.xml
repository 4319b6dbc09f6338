<?xml version="1.0"?>
<benchmark tool="bench.svcomp.cverify" timelimit="60 s">
  <option name="--witness">witness.yml</option>
  <resultfiles>witness.yml</resultfiles>
  <rundefinition name="reach">
    <propertyfile>tasks/unreach-call.prp</propertyfile>
  </rundefinition>
  <rundefinition name="memory">
    <propertyfile>tasks/valid-memsafety.prp</propertyfile>
  </rundefinition>
  <tasks>
    <include>tasks/*.yml</include>
  </tasks>
</benchmark>
