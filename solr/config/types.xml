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
  <fieldType name="reference" class="solr.TextField" omitNorms="true" omitTermFreqAndPositions="true"
             sortMissingLast="true" uninvertible="true">
    <analyzer>
      <tokenizer name="keyword"/>
      <filter name="lowercase"/>
    </analyzer>
  </fieldType>
  <fieldType name="text" class="solr.TextField" positionIncrementGap="100">
    <analyzer>
      <tokenizer name="standard"/>
      <filter name="lowercase"/>
      <!-- So that "eau" finds "l'eau", and "women" finds "women's". -->
      <filter name="elision"/>
      <filter name="englishPossessive"/>
      <filter name="asciiFolding"/>
    </analyzer>
  </fieldType>
</schema>
