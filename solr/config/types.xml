<schema name="iaticloud" version="1.6">
  <uniqueKey>id</uniqueKey>
  <field name="_version_" type="integer" indexed="false" stored="false" docValues="true" useDocValuesAsStored="false"/>
  <field name="_text_" type="text" indexed="true" stored="false" multiValued="true"/>
  <fieldType name="code" class="solr.StrField" sortMissingLast="true"/>
  <fieldType name="stored" class="solr.StrField"/>
  <fieldType name="number" class="solr.DoublePointField" sortMissingLast="true"/>
  <fieldType name="integer" class="solr.LongPointField" sortMissingLast="true"/>
  <fieldType name="date" class="solr.DatePointField" sortMissingLast="true"/>
  <fieldType name="boolean" class="solr.BoolField" sortMissingLast="true"/>
  <fieldType name="point" class="solr.LatLonPointSpatialField"/>
  <fieldType name="reference" class="solr.TextField" omitNorms="true" omitTermFreqAndPositions="true"
             sortMissingLast="true" uninvertible="true">
    <analyzer>
      <tokenizer name="keyword"/>
      <!-- Spacing and invisible characters make no difference, as in direct_indexing/standard/identifiers.py.
           Each pattern begins with a test that ordinary characters fail at once, and only then looks back at what it
           has found. Written plainly, the three took a tenth of Solr's time. -->
      <filter name="patternReplace" replacement=""
              pattern="[\u00ad-\ufeff](?&lt;=[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufeff])"/>
      <filter name="patternReplace" pattern="[^!-~](?U)(?&lt;=\s)\s*" replacement=" "/>
      <filter name="patternReplace" pattern=" (?:$|(?=-)|(?&lt;=^ |- ))" replacement=""/>
      <filter name="lowercase"/>
    </analyzer>
  </fieldType>
  <!-- For references whose writer has evened out their spacing. -->
  <fieldType name="term" class="solr.TextField" omitNorms="true" omitTermFreqAndPositions="true" uninvertible="false">
    <analyzer>
      <tokenizer name="keyword"/>
      <filter name="lowercase"/>
    </analyzer>
  </fieldType>
  <!-- Words are indexed as published, and a query lists their other forms. solr/analysis.py writes the files. -->
  <fieldType name="text" class="solr.TextField" positionIncrementGap="100">
    <analyzer type="index">
      <charFilter name="mapping" mapping="folding.txt,separators.txt"/>
      <tokenizer name="standard"/>
      <filter name="lowercase"/>
      <filter name="elision" articles="elided.txt"/>
      <filter name="wordDelimiterGraph" types="digits.txt" splitOnCaseChange="0" splitOnNumerics="0"
              stemEnglishPossessive="1" adjustOffsets="false" catenateWords="1"/>
      <filter name="asciiFolding"/>
    </analyzer>
    <analyzer type="query">
      <charFilter name="mapping" mapping="folding.txt,separators.txt"/>
      <tokenizer name="standard"/>
      <filter name="lowercase"/>
      <filter name="elision" articles="elided.txt"/>
      <filter name="wordDelimiterGraph" types="digits.txt" splitOnCaseChange="0" splitOnNumerics="0"
              stemEnglishPossessive="1" adjustOffsets="false" catenateWords="0"/>
      <filter name="asciiFolding"/>
      <filter name="patternCaptureGroup" pattern="([^&#x2AD;]+)" preserve_original="false"/>
    </analyzer>
    <!-- Wildcards and patterns, in which a full stop is no separator. -->
    <analyzer type="multiterm">
      <charFilter name="mapping" mapping="folding.txt"/>
      <tokenizer name="keyword"/>
      <filter name="lowercase"/>
      <filter name="asciiFolding"/>
    </analyzer>
  </fieldType>
</schema>
