<?xml version="1.0" encoding="UTF-8"?>
<Configuration>
  <Appenders>
    <RollingFile name="file" fileName="${sys:solr.log.dir}/solr.log" filePattern="${sys:solr.log.dir}/solr.log.%i">
      <PatternLayout pattern="%d{ISO8601} %-5p %c{1.} %m%notEmpty{ %ex{8}}%n"/>
      <SizeBasedTriggeringPolicy size="16 MB"/>
      <DefaultRolloverStrategy max="2"/>
    </RollingFile>
  </Appenders>
  <Loggers>
    <!-- It reports an error whenever a core that has no update log, and needs none, is loaded. -->
    <Logger name="org.apache.solr.cloud.SyncStrategy" level="off"/>
    <Root level="warn">
      <AppenderRef ref="file"/>
    </Root>
  </Loggers>
</Configuration>
