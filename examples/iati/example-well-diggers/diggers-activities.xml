<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented data: no organisation, activity or amount here is real. -->
<iati-activities version="2.03" generated-datetime="2025-02-01T08:00:00Z">
  <iati-activity xml:lang="en" default-currency="GBP" hierarchy="1" last-updated-datetime="2025-01-20T09:30:00Z">
    <iati-identifier>XM-EXAMPLE-3-WELLS</iati-identifier>
    <reporting-org ref="XM-EXAMPLE-3" type="22"><narrative>Example Well Diggers</narrative></reporting-org>
    <title><narrative>Drilling and repairing village boreholes</narrative></title>
    <description type="1"><narrative>Local crews drill boreholes, fit solar pumps, and train village committees to keep the water flowing.</narrative></description>
    <participating-org ref="XM-EXAMPLE-2" type="21" role="1"><narrative>Example Water Trust</narrative></participating-org>
    <participating-org ref="XM-EXAMPLE-3" type="22" role="4"><narrative>Example Well Diggers</narrative></participating-org>
    <activity-status code="2"/>
    <activity-date type="2" iso-date="2021-06-01"/>
    <activity-date type="3" iso-date="2029-12-31"/>
    <recipient-country code="KE" percentage="100"/>
    <location><name><narrative>Boreholes near Lodwar</narrative></name><point srsName="http://www.opengis.net/def/crs/EPSG/0/4326"><pos>3.12 35.6</pos></point><exactness code="2"/></location>
    <location><name><narrative>Boreholes near Kakuma</narrative></name><point srsName="http://www.opengis.net/def/crs/EPSG/0/4326"><pos>3.72 34.86</pos></point><exactness code="2"/></location>
    <location><name><narrative>Boreholes near Marsabit</narrative></name><point srsName="http://www.opengis.net/def/crs/EPSG/0/4326"><pos>2.33 37.99</pos></point><exactness code="2"/></location>
    <location><name><narrative>Boreholes near North Horr</narrative></name><point srsName="http://www.opengis.net/def/crs/EPSG/0/4326"><pos>3.32 37.07</pos></point><exactness code="2"/></location>
    <location><name><narrative>Workshop near Isiolo</narrative></name><point srsName="http://www.opengis.net/def/crs/EPSG/0/4326"><pos>0.35 37.58</pos></point><exactness code="2"/></location>
    <sector vocabulary="1" code="14030" percentage="100"><narrative>Basic drinking water supply and basic sanitation</narrative></sector>
    <policy-marker vocabulary="1" code="1" significance="1"/>
    <policy-marker vocabulary="1" code="7" significance="2"/>
    <default-finance-type code="110"/>
    <transaction>
      <transaction-type code="1"/><transaction-date iso-date="2021-11-23"/><value value-date="2021-11-23">480000</value>
      <description><narrative>Grant received, 2021</narrative></description>
      <provider-org ref="XM-EXAMPLE-2" provider-activity-id="XM-EXAMPLE-2-KE"><narrative>Example Water Trust</narrative></provider-org>
    </transaction>
    <transaction>
      <transaction-type code="4"/><transaction-date iso-date="2021-12-15"/><value value-date="2021-12-15">460000</value>
      <description><narrative>Drilling, pumps and training, 2021</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="1"/><transaction-date iso-date="2022-11-19"/><value value-date="2022-11-19">900000</value>
      <description><narrative>Grant received, 2022</narrative></description>
      <provider-org ref="XM-EXAMPLE-2" provider-activity-id="XM-EXAMPLE-2-KE"><narrative>Example Water Trust</narrative></provider-org>
    </transaction>
    <transaction>
      <transaction-type code="4"/><transaction-date iso-date="2022-12-15"/><value value-date="2022-12-15">880000</value>
      <description><narrative>Drilling, pumps and training, 2022</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="1"/><transaction-date iso-date="2023-11-24"/><value value-date="2023-11-24">860000</value>
      <description><narrative>Grant received, 2023</narrative></description>
      <provider-org ref="XM-EXAMPLE-2" provider-activity-id="XM-EXAMPLE-2-KE"><narrative>Example Water Trust</narrative></provider-org>
    </transaction>
    <transaction>
      <transaction-type code="4"/><transaction-date iso-date="2023-12-15"/><value value-date="2023-12-15">840000</value>
      <description><narrative>Drilling, pumps and training, 2023</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="1"/><transaction-date iso-date="2024-11-20"/><value value-date="2024-11-20">760000</value>
      <description><narrative>Grant received, 2024</narrative></description>
      <provider-org ref="XM-EXAMPLE-2" provider-activity-id="XM-EXAMPLE-2-KE"><narrative>Example Water Trust</narrative></provider-org>
    </transaction>
    <transaction>
      <transaction-type code="4"/><transaction-date iso-date="2024-12-15"/><value value-date="2024-12-15">740000</value>
      <description><narrative>Drilling, pumps and training, 2024</narrative></description>
    </transaction>
  </iati-activity>
</iati-activities>
