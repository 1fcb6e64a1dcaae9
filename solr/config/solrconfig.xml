<?xml version="1.0" encoding="UTF-8"?>
<config>
  <luceneMatchVersion>9.12</luceneMatchVersion>
  <schemaFactory class="ClassicIndexSchemaFactory"/>
  <directoryFactory name="DirectoryFactory" class="solr.MMapDirectoryFactory"/>
  <codecFactory class="solr.SchemaCodecFactory"/>
  <indexConfig>
    <ramBufferSizeMB>96</ramBufferSizeMB>
    <useCompoundFile>false</useCompoundFile>
  </indexConfig>
  <updateHandler class="solr.DirectUpdateHandler2">
    <updateLog>
      <int name="numRecordsToKeep">100</int>
      <int name="maxNumLogsToKeep">2</int>
    </updateLog>
    <!-- Bounds the update log. Readers see nothing until the writer commits, so totals are never half updated. -->
    <autoCommit>
      <maxSize>512m</maxSize>
      <openSearcher>false</openSearcher>
    </autoCommit>
  </updateHandler>
  <query>
    <maxBooleanClauses>${solr.max.booleanClauses:1024}</maxBooleanClauses>
    <filterCache class="solr.CaffeineCache" maxRamMB="48" autowarmCount="0"/>
    <queryResultCache class="solr.CaffeineCache" size="256" autowarmCount="0"/>
    <queryResultMaxDocsCached>200</queryResultMaxDocsCached>
    <fieldValueCache class="solr.CaffeineCache" maxRamMB="128" autowarmCount="0"/>
    <enableLazyFieldLoading>false</enableLazyFieldLoading>
  </query>
  <requestDispatcher>
    <requestParsers formdataUploadLimitInKB="65536"/>
    <httpCaching never304="true"/>
  </requestDispatcher>
  <!-- Reads the index's own words, so it holds nothing. It runs only for a request with spellcheck=true. -->
  <searchComponent name="spellcheck" class="solr.SpellCheckComponent">
    <lst name="spellchecker">
      <str name="classname">solr.DirectSolrSpellChecker</str>
      <str name="field">_text_</str>
      <int name="minPrefix">0</int>
      <float name="maxQueryFrequency">100</float>
    </lst>
  </searchComponent>
  <requestHandler name="/select" class="solr.SearchHandler">
    <lst name="defaults">
      <str name="df">_text_</str>
      <str name="echoParams">none</str>
    </lst>
    <arr name="last-components"><str>spellcheck</str></arr>
  </requestHandler>
</config>
