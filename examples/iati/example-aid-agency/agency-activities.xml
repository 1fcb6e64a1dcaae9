<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented data: no organisation, activity or amount here is real. -->
<iati-activities version="2.03" generated-datetime="2025-02-01T08:00:00Z">
  <iati-activity xml:lang="en" default-currency="EUR" hierarchy="1" last-updated-datetime="2025-01-20T09:30:00Z">
    <iati-identifier>XM-EXAMPLE-1-WASH</iati-identifier>
    <reporting-org ref="XM-EXAMPLE-1" type="10"><narrative>Example Aid Agency</narrative></reporting-org>
    <title><narrative>East Africa water and sanitation programme</narrative></title>
    <description type="1"><narrative>Safe drinking water and sanitation for rural districts of Kenya and Uganda, delivered through two country projects.</narrative></description>
    <participating-org ref="XM-EXAMPLE-1" type="10" role="1"><narrative>Example Aid Agency</narrative></participating-org>
    <activity-status code="2"/>
    <activity-date type="2" iso-date="2021-01-15"/>
    <activity-date type="3" iso-date="2029-12-31"/>
    <recipient-country code="KE" percentage="60"/>
    <recipient-country code="UG" percentage="40"/>
    <sector vocabulary="1" code="14030" percentage="100"><narrative>Basic drinking water supply and basic sanitation</narrative></sector>
    <default-flow-type code="10"/><default-finance-type code="110"/><default-aid-type code="C01"/>
    <budget type="1" status="2"><period-start iso-date="2021-01-01"/><period-end iso-date="2021-12-31"/><value value-date="2021-01-01">2000000</value></budget>
    <budget type="1" status="2"><period-start iso-date="2025-01-01"/><period-end iso-date="2025-12-31"/><value value-date="2025-01-01">900000</value></budget>
    <document-link url="https://example.org/wash-business-case.pdf" format="application/pdf"><title><narrative>Business case</narrative></title><category code="A02"/><language code="en"/></document-link>
    <related-activity ref="XM-EXAMPLE-1-WASH-KE" type="2"/>
    <related-activity ref="XM-EXAMPLE-1-WASH-UG" type="2"/>
  </iati-activity>
  <iati-activity xml:lang="en" default-currency="EUR" hierarchy="2" last-updated-datetime="2025-01-20T09:30:00Z">
    <iati-identifier>XM-EXAMPLE-1-WASH-KE</iati-identifier>
    <reporting-org ref="XM-EXAMPLE-1" type="10"><narrative>Example Aid Agency</narrative></reporting-org>
    <title><narrative>Rural water points in northern Kenya</narrative></title>
    <description type="1"><narrative>Solar-powered boreholes, with training for the village committees that maintain them.</narrative></description>
    <participating-org ref="XM-EXAMPLE-1" type="10" role="1"><narrative>Example Aid Agency</narrative></participating-org>
    <participating-org ref="XM-EXAMPLE-2" type="21" role="4"><narrative>Example Water Trust</narrative></participating-org>
    <activity-status code="2"/>
    <activity-date type="2" iso-date="2021-01-15"/>
    <activity-date type="3" iso-date="2029-12-31"/>
    <recipient-country code="KE" percentage="100"/>
    <sector vocabulary="1" code="14030" percentage="100"><narrative>Basic drinking water supply and basic sanitation</narrative></sector>
    <policy-marker vocabulary="1" code="1" significance="1"/>
    <policy-marker vocabulary="1" code="7" significance="2"/>
    <default-flow-type code="10"/><default-finance-type code="110"/><default-aid-type code="C01"/>
    <budget type="1" status="2"><period-start iso-date="2021-01-01"/><period-end iso-date="2021-12-31"/><value value-date="2021-01-01">1200000</value></budget>
    <budget type="1" status="2"><period-start iso-date="2022-01-01"/><period-end iso-date="2022-12-31"/><value value-date="2022-01-01">1000000</value></budget>
    <budget type="2" status="2"><period-start iso-date="2022-01-01"/><period-end iso-date="2022-12-31"/><value value-date="2022-01-01">1400000</value></budget>
    <budget type="1" status="1"><period-start iso-date="2026-01-01"/><period-end iso-date="2026-12-31"/><value value-date="2025-01-01">1300000</value></budget>
    <budget type="1" status="1"><period-start iso-date="2027-01-01"/><period-end iso-date="2027-12-31"/><value value-date="2025-01-01">1400000</value></budget>
    <budget type="1" status="1"><period-start iso-date="2028-01-01"/><period-end iso-date="2028-12-31"/><value value-date="2025-01-01">1200000</value></budget>
    <budget type="1" status="1"><period-start iso-date="2029-01-01"/><period-end iso-date="2029-12-31"/><value value-date="2025-01-01">700000</value></budget>
    <transaction>
      <transaction-type code="2"/><transaction-date iso-date="2021-01-15"/><value value-date="2021-01-15">4800000</value>
      <description><narrative>Grant agreement</narrative></description>
      <receiver-org ref="XM-EXAMPLE-2" receiver-activity-id="XM-EXAMPLE-2-KE"><narrative>Example Water Trust</narrative></receiver-org>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2021-05-19"/><value value-date="2021-05-19">900000</value>
      <description><narrative>Grant instalment, 2021</narrative></description>
      <receiver-org ref="XM-EXAMPLE-2" receiver-activity-id="XM-EXAMPLE-2-KE"><narrative>Example Water Trust</narrative></receiver-org>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2022-03-22"/><value value-date="2022-03-22">1350000</value>
      <description><narrative>Grant instalment, 2022</narrative></description>
      <receiver-org ref="XM-EXAMPLE-2" receiver-activity-id="XM-EXAMPLE-2-KE"><narrative>Example Water Trust</narrative></receiver-org>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2023-09-14"/><value value-date="2023-09-14">1250000</value>
      <description><narrative>Grant instalment, 2023</narrative></description>
      <receiver-org ref="XM-EXAMPLE-2" receiver-activity-id="XM-EXAMPLE-2-KE"><narrative>Example Water Trust</narrative></receiver-org>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2024-03-12"/><value value-date="2024-03-12">1100000</value>
      <description><narrative>Grant instalment, 2024</narrative></description>
      <receiver-org ref="XM-EXAMPLE-2" receiver-activity-id="XM-EXAMPLE-2-KE"><narrative>Example Water Trust</narrative></receiver-org>
    </transaction>
    <related-activity ref="XM-EXAMPLE-1-WASH" type="1"/>
  </iati-activity>
  <iati-activity xml:lang="en" default-currency="EUR" hierarchy="2" last-updated-datetime="2025-01-20T09:30:00Z">
    <iati-identifier>XM-EXAMPLE-1-WASH-UG</iati-identifier>
    <reporting-org ref="XM-EXAMPLE-1" type="10"><narrative>Example Aid Agency</narrative></reporting-org>
    <title><narrative>School sanitation in Uganda</narrative></title>
    <description type="1"><narrative>Latrines and hand-washing water for 240 primary schools.</narrative></description>
    <participating-org ref="XM-EXAMPLE-1" type="10" role="1"><narrative>Example Aid Agency</narrative></participating-org>
    <activity-status code="2"/>
    <activity-date type="2" iso-date="2021-01-15"/>
    <activity-date type="3" iso-date="2024-12-31"/>
    <recipient-country code="UG" percentage="100"/>
    <location><name><narrative>Schools near Gulu</narrative></name><point srsName="http://www.opengis.net/def/crs/EPSG/0/4326"><pos>2.78 32.3</pos></point><exactness code="2"/></location>
    <location><name><narrative>Schools near Soroti</narrative></name><point srsName="http://www.opengis.net/def/crs/EPSG/0/4326"><pos>1.71 33.61</pos></point><exactness code="2"/></location>
    <sector vocabulary="1" code="14032" percentage="70"><narrative>Basic sanitation</narrative></sector>
    <sector vocabulary="1" code="11220" percentage="30"><narrative>Primary education</narrative></sector>
    <policy-marker vocabulary="1" code="1" significance="1"/>
    <policy-marker vocabulary="1" code="7" significance="0"/>
    <default-flow-type code="10"/><default-finance-type code="110"/><default-aid-type code="C01"/>
    <budget type="1" status="2"><period-start iso-date="2021-01-01"/><period-end iso-date="2021-12-31"/><value value-date="2021-01-01">800000</value></budget>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2021-03-22"/><value value-date="2021-03-22">450000</value>
      <description><narrative>Payment to the district councils, 2021</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2022-11-19"/><value value-date="2022-11-19">720000</value>
      <description><narrative>Payment to the district councils, 2022</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2023-03-17"/><value value-date="2023-03-17">810000</value>
      <description><narrative>Payment to the district councils, 2023</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2024-11-27"/><value value-date="2024-11-27">390000</value>
      <description><narrative>Payment to the district councils, 2024</narrative></description>
    </transaction>
    <related-activity ref="XM-EXAMPLE-1-WASH" type="1"/>
  </iati-activity>
  <iati-activity xml:lang="en" default-currency="EUR" hierarchy="1" last-updated-datetime="2025-01-20T09:30:00Z">
    <iati-identifier>XM-EXAMPLE-1-HEALTH</iati-identifier>
    <reporting-org ref="XM-EXAMPLE-1" type="10"><narrative>Example Aid Agency</narrative></reporting-org>
    <title><narrative>Community health workers in the Sahel</narrative><narrative xml:lang="fr">Agents de santé communautaires au Sahel</narrative></title>
    <description type="1"><narrative>Training and supplies for community health workers, with a regional laboratory network.</narrative></description>
    <participating-org ref="XM-EXAMPLE-1" type="10" role="1"><narrative>Example Aid Agency</narrative></participating-org>
    <activity-status code="2"/>
    <activity-date type="2" iso-date="2019-01-15"/>
    <activity-date type="3" iso-date="2029-12-31"/>
    <recipient-country code="SN" percentage="45"/>
    <recipient-country code="ML" percentage="35"/>
    <recipient-region code="298" percentage="20"><narrative>Africa, regional</narrative></recipient-region>
    <location><name><narrative>Training centre near Tambacounda</narrative></name><point srsName="http://www.opengis.net/def/crs/EPSG/0/4326"><pos>13.77 -13.67</pos></point><exactness code="2"/></location>
    <location><name><narrative>Laboratory near Ségou</narrative></name><point srsName="http://www.opengis.net/def/crs/EPSG/0/4326"><pos>13.43 -6.26</pos></point><exactness code="2"/></location>
    <sector vocabulary="1" code="12220" percentage="100"><narrative>Basic health care</narrative></sector>
    <policy-marker vocabulary="1" code="1" significance="2"/>
    <policy-marker vocabulary="1" code="7" significance="0"/>
    <default-flow-type code="10"/><default-finance-type code="110"/><default-aid-type code="C01"/>
    <budget type="1" status="2"><period-start iso-date="2023-01-01"/><period-end iso-date="2023-12-31"/><value value-date="2023-01-01">1800000</value></budget>
    <budget type="1" status="1"><period-start iso-date="2026-01-01"/><period-end iso-date="2026-12-31"/><value value-date="2025-01-01">2200000</value></budget>
    <budget type="1" status="1"><period-start iso-date="2027-01-01"/><period-end iso-date="2027-12-31"/><value value-date="2025-01-01">2200000</value></budget>
    <budget type="1" status="1"><period-start iso-date="2028-01-01"/><period-end iso-date="2028-12-31"/><value value-date="2025-01-01">2000000</value></budget>
    <budget type="1" status="1"><period-start iso-date="2029-01-01"/><period-end iso-date="2029-12-31"/><value value-date="2025-01-01">1500000</value></budget>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2019-06-18"/><value value-date="2019-06-18">600000</value>
      <description><narrative>Annual contribution, 2019</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2020-05-13"/><value value-date="2020-05-13">1500000</value>
      <description><narrative>Annual contribution, 2020</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2021-06-16"/><value value-date="2021-06-16">1650000</value>
      <description><narrative>Annual contribution, 2021</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2022-03-18"/><value value-date="2022-03-18">1700000</value>
      <description><narrative>Annual contribution, 2022</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2023-06-16"/><value value-date="2023-06-16">1900000</value>
      <description><narrative>Annual contribution, 2023</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2024-05-19"/><value value-date="2024-05-19">2100000</value>
      <description><narrative>Annual contribution, 2024</narrative></description>
    </transaction>
    <result type="1">
      <title><narrative>More people reach basic care</narrative></title>
      <indicator measure="1">
        <title><narrative>Health workers trained</narrative></title>
        <baseline year="2020" value="0"/>
        <period><period-start iso-date="2021-01-01"/><period-end iso-date="2024-12-31"/><target value="3000"/><actual value="2740"/></period>
      </indicator>
    </result>
  </iati-activity>
  <iati-activity xml:lang="en" default-currency="USD" hierarchy="1" last-updated-datetime="2025-01-20T09:30:00Z">
    <iati-identifier>XM-EXAMPLE-1-SOLAR</iati-identifier>
    <reporting-org ref="XM-EXAMPLE-1" type="10"><narrative>Example Aid Agency</narrative></reporting-org>
    <title><narrative>Solar mini-grids for Nepal's hill farms</narrative></title>
    <description type="1"><narrative>Mini-grids that power irrigation pumps and grain mills.</narrative></description>
    <participating-org ref="XM-EXAMPLE-1" type="10" role="1"><narrative>Example Aid Agency</narrative></participating-org>
    <activity-status code="4"/>
    <activity-date type="2" iso-date="2019-01-15"/>
    <activity-date type="4" iso-date="2022-12-31"/>
    <recipient-country code="NP" percentage="100"/>
    <location><name><narrative>Mini-grids near Gorkha</narrative></name><point srsName="http://www.opengis.net/def/crs/EPSG/0/4326"><pos>28.0 84.63</pos></point><exactness code="2"/></location>
    <sector vocabulary="1" code="23210" percentage="65"><narrative>Energy generation, renewable sources</narrative></sector>
    <sector vocabulary="1" code="31120" percentage="35"><narrative>Agricultural development</narrative></sector>
    <policy-marker vocabulary="1" code="1" significance="0"/>
    <policy-marker vocabulary="1" code="6" significance="2"/>
    <!-- A loan. The agency's other activities are grants. -->
    <default-flow-type code="10"/><default-finance-type code="421"/><default-aid-type code="C01"/>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2019-06-21"/><value value-date="2019-06-21">1200000</value>
      <description><narrative>Construction payment, 2019</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2020-03-20"/><value value-date="2020-03-20">1800000</value>
      <description><narrative>Construction payment, 2020</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2021-09-26"/><value value-date="2021-09-26">950000</value>
      <description><narrative>Construction payment, 2021</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2022-05-15"/><value value-date="2022-05-15">400000</value>
      <description><narrative>Construction payment, 2022</narrative></description>
    </transaction>
  </iati-activity>
  <iati-activity xml:lang="en" default-currency="USD" hierarchy="1" humanitarian="1" last-updated-datetime="2025-01-20T09:30:00Z">
    <iati-identifier>XM-EXAMPLE-1-FLOOD</iati-identifier>
    <reporting-org ref="XM-EXAMPLE-1" type="10"><narrative>Example Aid Agency</narrative></reporting-org>
    <title><narrative>Flood response in Bangladesh</narrative></title>
    <description type="1"><narrative>Shelter, cash and clean water after the monsoon floods.</narrative></description>
    <participating-org ref="XM-EXAMPLE-1" type="10" role="1"><narrative>Example Aid Agency</narrative></participating-org>
    <activity-status code="4"/>
    <activity-date type="2" iso-date="2022-01-15"/>
    <activity-date type="4" iso-date="2023-12-31"/>
    <recipient-country code="BD" percentage="100"/>
    <location><name><narrative>Shelters near Sylhet</narrative></name><point srsName="http://www.opengis.net/def/crs/EPSG/0/4326"><pos>24.89 91.87</pos></point><exactness code="2"/></location>
    <sector vocabulary="1" code="72010" percentage="100"><narrative>Material relief assistance and services</narrative></sector>
    <default-flow-type code="10"/><default-finance-type code="110"/><default-aid-type code="C01"/>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2022-05-25"/><value value-date="2022-05-25">2400000</value>
      <description><narrative>Emergency grant, 2022</narrative></description>
    </transaction>
    <transaction>
      <transaction-type code="3"/><transaction-date iso-date="2023-06-12"/><value value-date="2023-06-12">650000</value>
      <description><narrative>Emergency grant, 2023</narrative></description>
    </transaction>
  </iati-activity>
</iati-activities>
