<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented data: no organisation, activity or amount here is real. -->
<iati-activities version="2.03" generated-datetime="2025-02-01T08:00:00Z">
  <iati-activity xml:lang="en" default-currency="GBP" hierarchy="1" last-updated-datetime="2025-01-20T09:30:00Z">
    <iati-identifier>XM-EXAMPLE-2-KE</iati-identifier>
    <reporting-org ref="XM-EXAMPLE-2" type="21"><narrative>Example Water Trust</narrative></reporting-org>
    <title><narrative>Boreholes for Turkana and Marsabit</narrative></title>
    <description type="1"><narrative>Drilling and equipping 85 boreholes, so that households walk less than thirty minutes for water.</narrative></description>
    <participating-org ref="XM-EXAMPLE-1" type="10" role="1"><narrative>Example Aid Agency</narrative></participating-org>
    <participating-org ref="XM-EXAMPLE-2" type="21" role="2"><narrative>Example Water Trust</narrative></participating-org>
    <participating-org ref="XM-EXAMPLE-3" type="22" role="4"><narrative>Example Well Diggers</narrative></participating-org>
    <activity-status code="2"/>
    <activity-date type="2" iso-date="2021-01-15"/>
    <activity-date type="3" iso-date="2029-12-31"/>
    <recipient-country code="KE" percentage="100"/>
    <sector vocabulary="1" code="14030" percentage="100"><narrative>Basic drinking water supply and basic sanitation</narrative></sector>
    <policy-marker vocabulary="1" code="1" significance="1"/>
    <policy-marker vocabulary="1" code="7" significance="2"/>
    <default-finance-type code="110"/>
    <transaction>
      <transaction-type code="1"/><transaction-date iso-date="2021-11-19"/><value currency="EUR" value-date="2021-11-19">900000</value>
      <description><narrative>Grant received, 2021</narrative></description>
      <provider-org ref="XM-EXAMPLE-1" provider-activity-id="XM-EXAMPLE-1-WASH-KE"><narrative>Example Aid Agency</narrative></provider-org>
    </transaction>
    <transaction>
      <transaction-type code="1"/><transaction-date iso-date="2022-03-19"/><value currency="EUR" value-date="2022-03-19">1350000</value>
      <description><narrative>Grant received, 2022</narrative></description>
      <provider-org ref="XM-EXAMPLE-1" provider-activity-id="XM-EXAMPLE-1-WASH-KE"><narrative>Example Aid Agency</narrative></provider-org>
    </transaction>
    <transaction>
      <transaction-type code="1"/><transaction-date iso-date="2023-11-19"/><value currency="EUR" value-date="2023-11-19">1250000</value>
      <description><narrative>Grant received, 2023</narrative></description>
      <provider-org ref="XM-EXAMPLE-1" provider-activity-id="XM-EXAMPLE-1-WASH-KE"><narrative>Example Aid Agency</narrative></provider-org>
    </transaction>
    <transaction>
      <transaction-type code="1"/><transaction-date iso-date="2024-11-16"/><value currency="EUR" value-date="2024-11-16">1100000</value>
      <description><narrative>Grant received, 2024</narrative></description>
      <provider-org ref="XM-EXAMPLE-1" provider-activity-id="XM-EXAMPLE-1-WASH-KE"><narrative>Example Aid Agency</narrative></provider-org>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2021-11-23"/><value value-date="2021-11-23">480000</value>
      <description><narrative>Grant for drilling, 2021</narrative></description>
      <receiver-org ref="XM-EXAMPLE-3" receiver-activity-id="XM-EXAMPLE-3-WELLS"><narrative>Example Well Diggers</narrative></receiver-org>
    </transaction>
    <transaction>
      <transaction-type code="4"/><transaction-date iso-date="2021-11-23"/><value value-date="2021-11-23">130000</value>
      <description><narrative>Surveys and staff, 2021</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2022-11-19"/><value value-date="2022-11-19">900000</value>
      <description><narrative>Grant for drilling, 2022</narrative></description>
      <receiver-org ref="XM-EXAMPLE-3" receiver-activity-id="XM-EXAMPLE-3-WELLS"><narrative>Example Well Diggers</narrative></receiver-org>
    </transaction>
    <transaction>
      <transaction-type code="4"/><transaction-date iso-date="2022-11-19"/><value value-date="2022-11-19">220000</value>
      <description><narrative>Surveys and staff, 2022</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2023-11-24"/><value value-date="2023-11-24">860000</value>
      <description><narrative>Grant for drilling, 2023</narrative></description>
      <receiver-org ref="XM-EXAMPLE-3" receiver-activity-id="XM-EXAMPLE-3-WELLS"><narrative>Example Well Diggers</narrative></receiver-org>
    </transaction>
    <transaction>
      <transaction-type code="4"/><transaction-date iso-date="2023-11-24"/><value value-date="2023-11-24">190000</value>
      <description><narrative>Surveys and staff, 2023</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2024-11-20"/><value value-date="2024-11-20">760000</value>
      <description><narrative>Grant for drilling, 2024</narrative></description>
      <receiver-org ref="XM-EXAMPLE-3" receiver-activity-id="XM-EXAMPLE-3-WELLS"><narrative>Example Well Diggers</narrative></receiver-org>
    </transaction>
    <transaction>
      <transaction-type code="4"/><transaction-date iso-date="2024-11-20"/><value value-date="2024-11-20">170000</value>
      <description><narrative>Surveys and staff, 2024</narrative></description>
    </transaction>
    <result type="1">
      <title><narrative>Households have safe water nearby</narrative></title>
      <indicator measure="1">
        <title><narrative>Boreholes working</narrative></title>
        <baseline year="2020" value="12"/>
        <period><period-start iso-date="2021-01-01"/><period-end iso-date="2024-12-31"/><target value="85"/><actual value="71"/></period>
      </indicator>
    </result>
  </iati-activity>
  <iati-activity xml:lang="en" default-currency="GBP" hierarchy="1" last-updated-datetime="2025-01-20T09:30:00Z">
    <iati-identifier>XM-EXAMPLE-2-GIRLS</iati-identifier>
    <reporting-org ref="XM-EXAMPLE-2" type="21"><narrative>Example Water Trust</narrative></reporting-org>
    <title><narrative>Girls' education in Malawi</narrative></title>
    <description type="1"><narrative>Bursaries and safe washrooms that help girls to finish primary school.</narrative></description>
    <participating-org ref="XM-EXAMPLE-1" type="10" role="1"><narrative>Example Aid Agency</narrative></participating-org>
    <participating-org ref="XM-EXAMPLE-2" type="21" role="4"><narrative>Example Water Trust</narrative></participating-org>
    <activity-status code="2"/>
    <activity-date type="2" iso-date="2022-01-15"/>
    <activity-date type="3" iso-date="2026-12-31"/>
    <recipient-country code="MW" percentage="100"/>
    <location><name><narrative>Schools near Zomba</narrative></name><point srsName="http://www.opengis.net/def/crs/EPSG/0/4326"><pos>-15.38 35.32</pos></point><exactness code="2"/></location>
    <sector vocabulary="1" code="11220" percentage="80"><narrative>Primary education</narrative></sector>
    <sector vocabulary="1" code="14032" percentage="20"><narrative>Basic sanitation</narrative></sector>
    <!-- A fault on purpose, for `validate` to find: this marker has no significance. -->
    <policy-marker vocabulary="1" code="1"/>
    <default-finance-type code="110"/>
    <budget type="1" status="2"><period-start iso-date="2024-01-01"/><period-end iso-date="2024-12-31"/><value value-date="2024-01-01">420000</value></budget>
    <transaction>
      <transaction-type code="4"/><transaction-date iso-date="2022-06-18"/><value value-date="2022-06-18">260000</value>
      <description><narrative>Bursaries and building work, 2022</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="4"/><transaction-date iso-date="2023-03-12"/><value value-date="2023-03-12">380000</value>
      <description><narrative>Bursaries and building work, 2023</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="4"/><transaction-date iso-date="2024-03-24"/><value value-date="2024-03-24">445000</value>
      <description><narrative>Bursaries and building work, 2024</narrative></description>
    </transaction>
  </iati-activity>
</iati-activities>
